/** Whichever separator the path has. */
export function lastName(path: string): string {
  return path.split(/[\\/]/).at(-1)!;
}
