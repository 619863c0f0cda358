const LONGEST = 64;
const ALLOWED = /^[\w-]{1,64}$/;

/** Maps tool names to those that providers allow, and back. A name that is already allowed is never changed. */
export function toolNames(names: string[]) {
  const declared = new Map(names.filter((name) => ALLOWED.test(name)).map((name) => [name, name]));
  const sent = new Map<string, string>();
  for (const name of names.filter((name) => !ALLOWED.test(name))) {
    const plain = name.replace(/[^\w-]/g, "_");
    let free = plain.slice(0, LONGEST);
    for (let count = 2; declared.has(free); count++) free = `${plain.slice(0, LONGEST - `_${count}`.length)}_${count}`;
    declared.set(free, name);
    sent.set(name, free);
  }
  return {
    toProvider: (name: string) => sent.get(name) ?? name,
    fromProvider: (name: string) => declared.get(name) ?? name,
  };
}
