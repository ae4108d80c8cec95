// Asking for data. A failure is thrown as { code, message, hint }.
import { embedded, embeddedPage, embeddedPart } from "./embedded.js";

export async function call(path, method = "GET", body = undefined) {
  let response;
  try {
    response = await fetch(`/api/${path}`, { method, body: body && JSON.stringify(body) });
  } catch {
    throw { code: "offline", message: "the server does not answer", hint: "Start it again with `redproof ui`." };
  }
  const answer = await response.json();
  if (!response.ok) throw answer.error;
  return answer;
}

export async function getProof(query, page, size, risksOnly) {
  const proof = embedded
    ? embeddedPage(Number(page) || 1, Number(size) || 100, risksOnly)
    : await call(`proof?${query}&${new URLSearchParams({ page, size, ...(risksOnly && { only: "risks" }) })}`);
  return risksOnly ? proof : withLinkedRows(proof);
}

/** The page with linked rows added. A late page has only tests, so it shows the criteria and changes that they belong to. */
function withLinkedRows(proof) {
  const tests = new Set(proof.tests.map((test) => test.id));
  const unlistedLinks = (row) => (Object.hasOwn(proof.context.links, row.id) ? proof.context.links[row.id] : []);
  const isLinked = (row) => row.tests.some((test) => tests.has(test)) || unlistedLinks(row).some((link) => tests.has(link.test));
  const orLinked = (rows, others) => (rows.length ? rows : others.filter(isLinked).slice(0, proof.page.size));
  return { ...proof, criteria: orLinked(proof.criteria, proof.context.criteria), changes: orLinked(proof.changes, proof.context.changes) };
}

export async function getPart(query, kind, id) {
  return embedded ? embeddedPart(kind, id) : call(`proof/part?${query}&${new URLSearchParams({ kind, id })}`);
}
