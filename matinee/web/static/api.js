// Talking to the server, and telling the reader what came of it.

export const proof = { "X-CSRF-Token": document.querySelector("meta[name=csrf-token]").content };

/** The response, or an Error in the server's own words. `body` is a file, or goes as JSON. */
export async function request(method, address, body) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(address, {
    method,
    headers: { ...proof, ...(isJson && { "Content-Type": "application/json" }) },
    body: isJson ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new Error("Matinee does not answer. Check your connection, then try again.");
  });
  if (response.status === 401 || response.redirected) location.reload(); // which asks to log in
  if (response.ok) return response;
  const said = await response.json().catch(() => ({}));
  const error = new Error(said.error ?? `The server answered with ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

export async function api(method, address, body) {
  const response = await request(method, address, body);
  return response.status === 204 ? null : response.json();
}

export async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

let fading;

export function toast(message, isProblem = false) {
  const box = document.getElementById("toast");
  box.textContent = message;
  box.classList.toggle("error", isProblem);
  clearTimeout(fading);
  fading = setTimeout(() => box.replaceChildren(), isProblem ? 10000 : 4000);
}

export const complain = (error) => toast(error.message, true);
export const pause = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));
export const isTyping = (event) => event.target.matches("input, select, textarea");

/** Text goes in as text, never as markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function onDrop(take) {
  const show = (isOver) => document.body.classList.toggle("dropping", isOver);
  addEventListener("dragstart", (event) => event.target.matches?.("img") && event.preventDefault());
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    show(true);
  });
  addEventListener("dragleave", () => show(false));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    show(false);
    take([...event.dataTransfer.files]);
  });
}
