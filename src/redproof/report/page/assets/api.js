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
  if (embedded) return embeddedPage(Number(page) || 1, Number(size) || 100, risksOnly);
  return call(`proof?${query}&${new URLSearchParams({ page, size, ...(risksOnly && { only: "risks" }) })}`);
}

export async function getPart(query, kind, id) {
  return embedded ? embeddedPart(kind, id) : call(`proof/part?${query}&${new URLSearchParams({ kind, id })}`);
}
