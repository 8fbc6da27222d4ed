// Makes the replay's frame as tall as the replay, so that the page has one scroll bar.

function fit(frame) {
  const inside = frame.contentDocument?.querySelector("main");
  if (!inside) return;
  for (const part of frame.contentDocument.querySelectorAll(".masthead, footer")) part.remove();
  inside.style.padding = "0";
  new ResizeObserver(() => (frame.style.height = `${inside.offsetHeight + 40}px`)).observe(inside);
}

document.addEventListener("load", ({ target }) => target.matches?.("iframe") && fit(target), true);
document.querySelectorAll("iframe").forEach(fit);
