/** The items that share a key, in the order of each key's first item. */
export function groupBy<Item>(items: Item[], key: (item: Item) => unknown) {
  return [...Map.groupBy(items, key).values()] as [Item, ...Item[]][];
}
