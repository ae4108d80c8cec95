// A page's rows, and the rows of other pages that they are linked to.

export const LISTS = { criterion: "criteria", test: "tests", change: "changes" };

export const byId = (rows) => new Map(rows.map((row) => [row.id, row]));

/** The list under an id. An id can be any text, such as "constructor". */
export const listAt = (lists, id) => (Object.hasOwn(lists, id) ? lists[id] : []);

/** All the rows that came with a page, by kind and id. Each change has all its links to these tests. */
export function rowsOf(proof) {
  const tests = byId([...proof.context.tests, ...proof.tests]);
  const withAllLinks = (row) => {
    const links = [...row.links, ...listAt(proof.context.links, row.id)].filter((link) => tests.has(link.test));
    return { ...row, links, tests: links.map((link) => link.test) };
  };
  return {
    criterion: byId([...proof.context.criteria, ...proof.criteria]),
    test: tests,
    change: byId([...proof.context.changes, ...proof.changes].map(withAllLinks)),
  };
}

/** Those of the criteria or changes that are linked to one of the page's own tests. */
export function linkedToPage(proof, rows) {
  const tests = new Set(proof.tests.map((test) => test.id));
  return [...rows.values()].filter((row) => row.tests.some((test) => tests.has(test)));
}
