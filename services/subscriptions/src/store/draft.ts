import { Configuration, WorkspaceConfiguration } from '#libs/config';

/** A copy of one workspace and of the installation's paths. It shows what events would do before they are stored. */
export class Draft {
  readonly installation = new Configuration();
  readonly workspace: WorkspaceConfiguration;

  constructor(workspace: WorkspaceConfiguration, { connectionsByPath }: Configuration) {
    // An entity is replaced and never changed in place, so only the maps need copying.
    const fields = Object.entries(workspace).map(([name, value]) => [
      name,
      value instanceof Map ? new Map(value) : value,
    ]);
    this.workspace = Object.assign(new WorkspaceConfiguration(workspace.id), Object.fromEntries(fields) as object);
    this.installation.workspaces.set(workspace.id, this.workspace);
    for (const [path, holder] of connectionsByPath) this.installation.connectionsByPath.set(path, holder);
  }
}
