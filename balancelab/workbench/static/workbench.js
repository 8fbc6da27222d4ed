// The server draws each page whole. This script sends forms without leaving the page, fetches the
// page again, and changes only what differs, so that focus, typing and a dragged slider survive.

const IDLE_MS = 2000;
const DOUBLE_CLICK_MS = 500;

const page = document.getElementById("page");
const unsaved = new Set(); // forms that hold something which the server has not accepted
const queue = []; // what is still to be sent, oldest first
let revision = page.dataset.revision;
let news = "-1";
let drawn = "";
let shown = page.querySelector("[data-shows]")?.dataset.shows; // the last thing that was scrolled into view
let gesture = 1; // counts drags and visits by keyboard, each of which is undone as a whole
let lastSlide = {};
let sending = false;
let poll = new AbortController();
let pollTimer, noticeTimer;

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  const isEntry = old.matches("input, select");
  if (old.hasAttribute("data-own") || (isEntry && unsaved.has(old.form))) return;
  const wanted = isEntry && { value: fresh.value, checked: fresh.checked };
  const chosen = old.matches("select") && old.value;
  morphAttributes(old, fresh);
  morphChildren(old, fresh);
  if (isEntry && old.closest("[data-auto]") && old.type !== "file") {
    if (old.value !== wanted.value) old.value = wanted.value;
    old.checked = wanted.checked;
  } else if (chosen && [...old.options].some((option) => option.value === chosen)) {
    old.value = chosen;
  }
}

function morphAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    const isUsers = name === "open" || name === "style";
    if (!isUsers && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

// A button that acts on something else is another button, and must not inherit the focus.
function identity(node) {
  if (node.matches?.("form[data-discards]")) return `${node.getAttribute("action")} ${[...new FormData(node)]}`;
  return `${node.nodeName} ${node.getAttribute?.("id") ?? ""}`;
}

function morphChildren(old, fresh) {
  const spare = [...old.childNodes];
  const identities = spare.map(identity);
  const children = [...fresh.childNodes].map((child) => {
    const at = identities.indexOf(identity(child));
    if (at < 0) return child;
    identities.splice(at, 1);
    const [match] = spare.splice(at, 1);
    morph(match, child);
    return match;
  });
  spare.forEach((node) => node.remove());
  // An element loses its focus when it is moved, so the others are moved round it.
  const focused = children.findIndex((child) => child.contains(document.activeElement));
  children.forEach((child, at) => {
    while (at === focused && old.childNodes[at] !== child) old.childNodes[at].remove();
    if (old.childNodes[at] !== child) old.insertBefore(child, old.childNodes[at] ?? null);
  });
}

function notify(text) {
  const notice = document.getElementById("notice");
  notice.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.textContent = ""), 4000 + 50 * text.length);
}

function showError(form, text) {
  const place = form.querySelector(".error");
  if (place) place.textContent = text;
  else if (text) notify(text);
  for (const entry of form.querySelectorAll("input[type=text], select")) {
    entry.setAttribute("aria-invalid", Boolean(text));
  }
}

function discard(form) {
  unsaved.delete(form);
  showError(form, "");
  drawn = "";
}

async function ask(address, options) {
  const stopped = document.getElementById("stopped");
  try {
    const response = await fetch(address, options);
    const text = await response.text();
    stopped.hidden = true;
    return { response, text };
  } catch (error) {
    if (error.name !== "AbortError") stopped.hidden = false;
    return null;
  }
}

async function refresh(headers = {}) {
  clearTimeout(pollTimer);
  poll.abort();
  const { signal } = (poll = new AbortController());
  const answer = await ask(location.href, { headers, signal });
  if (signal.aborted) return;
  if (answer) {
    news = answer.response.headers.get("X-News") ?? news;
    if (answer.text !== drawn) draw(answer.text);
  }
  awaitNews(Boolean(answer) && page.dataset.busy === "true");
}

function draw(html) {
  const fetched = new DOMParser().parseFromString(html, "text/html");
  if (fetched.title !== document.title) return location.reload(); // another page, with other scripts
  const fresh = fetched.getElementById("page");
  const hadFocus = page.contains(document.activeElement);
  morph(page, fresh);
  drawn = html;
  // On a phone, what a move led to may lie off the screen.
  const result = page.querySelector("[data-shows]");
  if (result && result.dataset.shows !== shown) result.scrollIntoView({ block: "nearest" });
  shown = result?.dataset.shows;
  if (hadFocus && !page.contains(document.activeElement)) {
    page.querySelector("[data-next]:not(:disabled)")?.focus({ preventScroll: true });
  }
  if (page.dataset.revision && page.dataset.revision !== revision) {
    revision = page.dataset.revision;
    notify("The settings were changed in another tab or on disk. This page now shows them.");
  }
  document.dispatchEvent(new Event("drawn"));
}

function awaitNews(busy) {
  const headers = { "X-News": news, "X-Busy": busy ? "1" : "" };
  const again = () => (document.hidden && !busy ? awaitNews(false) : refresh(headers));
  pollTimer = setTimeout(again, busy ? 0 : IDLE_MS);
}

export function send(form, data, slideOf = null) {
  const last = queue.at(-1);
  if (form.matches(".field") && last?.form === form) {
    if (last.data.get("value") === data.get("value")) return; // Enter is a change and a submit
    if (!last.begun) queue.pop();
  }
  queue.push({ form, data, slideOf, address: form.getAttribute("action") });
  if (!sending) sendAll();
}

async function sendAll() {
  sending = true;
  while (queue.length) {
    clearTimeout(pollTimer);
    poll.abort();
    if (await post(queue[0])) {
      queue.shift();
      await refresh();
    } else {
      await new Promise((resume) => setTimeout(resume, IDLE_MS)); // until the server is back
    }
  }
  sending = false;
  document.dispatchEvent(new Event("sent"));
}

const isQueued = (form) => queue.slice(1).some((item) => item.form === form);

async function post(item) {
  const { form, data, slideOf, address } = item;
  if (form.querySelector("#undo") && unsaved.size) {
    [...unsaved].forEach(discard); // the last thing that the user did, though it was never saved
    notify("Dropped what you typed, which was not saved.");
    return true;
  }
  data.delete("joins");
  if (slideOf === lastSlide.gesture && lastSlide.revision === revision) data.set("joins", "1");
  item.begun = true;
  const answer = await ask(address, { method: "POST", body: data, headers: { "X-Revision": revision } });
  if (!answer) return false;
  const isJson = answer.response.headers.get("Content-Type") === "application/json";
  const said = isJson ? JSON.parse(answer.text) : { error: answer.response.statusText };
  showError(form, said.error ?? "");
  if (answer.response.status === 409) {
    queue.splice(1, Infinity, ...queue.slice(1).filter((other) => !other.form.matches(".field")));
  }
  if (said.error && !form.matches(".field")) {
    unsaved.delete(form); // so that a refused tick goes back as it was
    drawn = "";
  }
  if (said.error) return true;

  if (slideOf && said.revision !== revision) lastSlide = { gesture: slideOf, revision: said.revision };
  revision = said.revision;
  const isLatest = form.matches(".field") ? form.elements.value.value === data.get("value") : !isQueued(form);
  if (isLatest) discard(form);
  if (form.hasAttribute("data-clears")) form.reset();
  if (form.hasAttribute("data-discards")) [...unsaved].forEach(discard);
  if (said.notice) notify(said.notice);
  return true;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target, new FormData(event.target, event.submitter));
});

// A press may slide another button under the pointer. So a patch covers that spot, until a double
// click would be over and the page shows what the press did.
async function shield({ clientX, clientY }) {
  const patch = Object.assign(document.createElement("div"), { className: "shield" });
  Object.assign(patch.style, { left: `${clientX}px`, top: `${clientY}px` });
  patch.addEventListener("mousedown", (event) => event.preventDefault()); // the focus stays
  document.body.append(patch);
  await new Promise((resume) => setTimeout(resume, DOUBLE_CLICK_MS));
  if (sending) document.addEventListener("sent", () => patch.remove(), { once: true });
  else patch.remove();
}

document.addEventListener("click", (event) => {
  if (event.detail && event.target.closest("button:not([data-repeats])")) shield(event);
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-puts-back], [data-confirms]")) return;
  const entry = target.form.elements.value;
  if (target.matches("[data-puts-back]")) entry.value = "";
  const data = new FormData(target.form);
  data.set("value", entry.value); // a list with nothing chosen would send no value at all
  send(target.form, data);
  entry.focus(); // the button is about to go
});

document.addEventListener("pointerdown", () => gesture++);
document.addEventListener("focusin", () => gesture++);

document.addEventListener("input", ({ target }) => {
  if (!target.form?.hasAttribute("data-auto")) return;
  unsaved.add(target.form);
  if (target.type === "range") {
    target.form.elements.value.value = target.value;
    const data = new FormData(target.form);
    data.set("slid", "1");
    send(target.form, data, gesture);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.cookie) {
    const value = target.checked ? target.value : "";
    document.cookie = `${target.dataset.cookie}=${value}; path=/; max-age=31536000; samesite=strict`;
    [...unsaved].forEach(discard);
    refresh();
  } else if (target.form?.hasAttribute("data-auto") && target.type !== "range") {
    send(target.form, new FormData(target.form));
  }
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Enter" && event.repeat) {
    event.preventDefault(); // the focus may have moved on to another button
  } else if (key === "Escape" && unsaved.has(target.form)) {
    discard(target.form);
    refresh();
  } else if (key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) {
    if (target.matches("input[type=text]") && (unsaved.has(target.form) || !target.closest(".field"))) return;
    event.preventDefault();
    document.getElementById(event.shiftKey ? "redo" : "undo")?.click();
  }
});

document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !sending) refresh({ "X-News": news });
});

addEventListener("beforeunload", (event) => {
  if (queue.length && !document.getElementById("stopped").hidden) event.preventDefault();
});

if (revision) awaitNews(page.dataset.busy === "true");
