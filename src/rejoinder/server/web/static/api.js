// Calls to the server. A failure throws an error whose message can be shown as it is.

/** The server's messages are written to follow "Error: ". */
export const sentence = (line) =>
  line.replace(/^[a-z](?=[a-z']*\s)/, (first) => first.toUpperCase()).replace(/\.?$/, ".");

async function call(method, path, body, headers = {}) {
  const isJson = body?.constructor === Object;
  const response = await fetch(`/api${path}`, {
    method,
    headers: isJson ? { "Content-Type": "application/json", ...headers } : headers,
    body: isJson ? JSON.stringify(body) : body,
  }).catch(async () => {
    if (body instanceof File) await checkReadable(body);
    throw new Error("The server cannot be reached. Check that it is still running.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ detail: `the server answered HTTP ${response.status}` }));
  throw Object.assign(new Error(sentence(refusal.detail)), { status: response.status, body: refusal });
}

/** A browser fails in the same way on a file that it cannot read as on a server that is down. */
async function checkReadable(file) {
  await file
    .stream()
    .getReader()
    .read()
    .catch(() => {
      throw new Error(`${file.name} is a folder, or has been moved or changed. Drop the files themselves.`);
    });
}

const json = (method) => async (path, body, headers) => {
  const response = await call(method, path, body, headers);
  return response.status === 204 ? null : response.json();
};

export const api = { get: json("GET"), post: json("POST"), patch: json("PATCH"), delete: json("DELETE") };

/** Save a file only once it has come whole, so that a refusal is shown and not saved. */
export async function download(path) {
  const response = await call("GET", path);
  const link = document.createElement("a");
  link.download = /filename="(.*)"/.exec(response.headers.get("Content-Disposition"))[1];
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Listen to a thread's events. A hidden tab lets go, since a browser has only six connections for all its tabs. */
export function listen(id, handlers) {
  let source;
  const connect = () => {
    source?.close();
    if (document.hidden) return;
    const own = (source = new EventSource(`/api/threads/${id}/events`));
    for (const name of ["thread", "changes", "listing"]) {
      own.addEventListener(name, (event) => handlers[name](JSON.parse(event.data)));
    }
    own.onerror = () => handlers.lost(own.readyState === EventSource.CLOSED);
  };
  document.addEventListener("visibilitychange", connect);
  connect();
  return () => {
    document.removeEventListener("visibilitychange", connect);
    source?.close();
  };
}
