export type Variables = Readonly<Record<string, string | undefined>>;

/** Trimmed, since a file that was saved with CRLF leaves a CR on each value. */
export function variableOf(env: Variables, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

/** Throws one error that names all that are missing, followed by `advice`. */
export function requireVariables<Name extends string>(
  env: Variables,
  names: readonly Name[],
  advice: string,
): Record<Name, string> {
  const missing = names.filter((name) => !variableOf(env, name));
  if (missing.length > 0) throw new Error(`Set ${missing.join(', ')}. ${advice}`);
  return Object.fromEntries(names.map((name) => [name, variableOf(env, name)])) as Record<Name, string>;
}
