// The HTTP API. A refusal becomes an error with the server's words.

const UNREACHABLE = "resight does not answer. Start it again with resight serve, and open its link";

export function address(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().filter((one) => one || one === 0).map((one) => [name, one]));
  return `/api/${path}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

export async function send(method, path, { parameters, body } = {}) {
  const plain = body && !(body instanceof Blob);
  const response = await fetch(address(path, parameters), {
    method,
    body: plain ? JSON.stringify(body) : body,
    headers: plain ? { "Content-Type": "application/json" } : {},
  }).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
    throw Object.assign(new Error(detail), { status: response.status });
  }
  if (response.status === 204) return null;
  return response.headers.get("Content-Type")?.includes("json") ? response.json() : response.blob();
}

export const get = (path, parameters) => send("GET", path, { parameters });
export const post = (path, body, parameters) => send("POST", path, { body, parameters });
export const view = (sighting, number = 0) => address(`sightings/${sighting}/views/${number}`);
export const photo = (base64) => `data:image/${base64.startsWith("/9j/") ? "jpeg" : "png"};base64,${base64}`;

/** Send a file, which fetch cannot do with progress. */
export function upload(file, parameters, progress, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address("uploads", { name: file.name, ...parameters }));
    request.responseType = "json";
    request.upload.onprogress = (event) => progress(event.loaded / (event.total || 1));
    request.onload = () => (request.status < 300 ? resolve() : reject(new Error(request.response?.detail ?? request.statusText)));
    request.onerror = () => reject(new Error("the upload broke off: the file may be past the size limit"));
    request.onabort = () => reject(new Error("cancelled"));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
