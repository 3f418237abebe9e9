/** Gives turns to each workspace alike, and within a workspace to each of its items alike. */
export class Rotation<Item extends { workspaceId: string }> {
  /** Maps and sets keep the order of insertion, which is the order of the turns. */
  private readonly workspaces = new Map<string, Set<Item>>();

  add(item: Item): void {
    const items = this.workspaces.get(item.workspaceId) ?? new Set();
    this.workspaces.set(item.workspaceId, items.add(item));
  }

  /** Whose turn it is. */
  get first(): Item | undefined {
    return this.workspaces.values().next().value?.values().next().value;
  }

  /** Removes the item, and puts its workspace behind the others. */
  endTurn(item: Item): void {
    const items = this.workspaces.get(item.workspaceId)!;
    items.delete(item);
    this.workspaces.delete(item.workspaceId);
    if (items.size > 0) this.workspaces.set(item.workspaceId, items);
  }
}
