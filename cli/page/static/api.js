// Requests to the server. Addresses are relative, so each carries the token.

/** What the user should read, as against a fault of the page's own. */
export class Refusal extends Error {}

async function request(method, path, body) {
  const options = body ? { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) } : {};
  const response = await fetch(`api/${path}`, { method, ...options }).catch(() => null);
  if (!response || response.status === 403) {
    throw new Refusal("The server has stopped. Your work is saved: run priortrack ui again.");
  }
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({}));
    throw new Refusal(typeof detail === "string" ? detail : `The server failed (${response.status}).`);
  }
  return response;
}

export async function call(method, path, body) {
  return (await request(method, path, body)).json();
}

/** `which` is a number or "latest". Null if the tracker has no frame yet. */
export async function fetchFrame(which, width) {
  const response = await request("GET", `frames/${which}?width=${Math.max(16, Math.ceil(width))}`);
  if (response.status === 204) return null;
  const number = Number(response.headers.get("X-Frame"));
  const [blob, boxes] = await Promise.all([response.blob(), call("GET", `frames/${number}/boxes`)]);
  const picture = await createImageBitmap(blob);
  return { number, time: Number(response.headers.get("X-Time")), picture, boxes };
}

export async function download(format) {
  const response = await request("GET", `export/${format}`);
  const [, encoded, plain] = response.headers.get("Content-Disposition").match(/utf-8''(.*)|"(.*)"/);
  const link = document.createElement("a");
  link.download = plain ?? decodeURIComponent(encoded);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return link.download;
}
