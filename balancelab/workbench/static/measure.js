// The stopwatch, and files dropped on the page.

import { send } from "./workbench.js";

const watch = document.getElementById("stopwatch");
let begun = null;

function show(label, seconds) {
  watch.querySelector("b").textContent = seconds.toFixed(2);
  watch.querySelector("span").textContent = label;
  watch.classList.toggle("timing", begun !== null);
}

function tick() {
  if (begun === null) return;
  show("Press when it is still", Math.max(performance.now() - begun, 0) / 1000);
  requestAnimationFrame(tick);
}

// Timed by the events' own stamps, which a busy page does not delay.
function press(event) {
  if (begun === null) {
    begun = event.timeStamp;
    tick();
    return;
  }
  const seconds = (event.timeStamp - begun) / 1000;
  begun = null;
  show("Press as you spin again", seconds);
  const data = new FormData();
  data.set("seconds", seconds.toFixed(2));
  send(watch.form, data);
}

if (watch) {
  watch.addEventListener("click", press);
  // Space works the stopwatch even while a button has the focus, which Enter still presses.
  const isForTheWatch = (event) => event.key === " " && !event.target.matches("input, select");
  document.addEventListener("keyup", (event) => isForTheWatch(event) && event.preventDefault());
  document.addEventListener("keydown", (event) => {
    if (isForTheWatch(event)) {
      event.preventDefault();
      if (!event.repeat) press(event);
    } else if (event.key === "Escape" && begun !== null) {
      begun = null;
      show("Not counted. Press as you spin", 0);
    }
  });
}

function upload(files) {
  const form = document.getElementById("upload");
  const data = new FormData();
  for (const file of files) data.append("file", file);
  // Said here as well, since the server hangs up on what is far too large.
  if ([...files].reduce((sum, file) => sum + file.size, 0) > 1e6 * form.dataset.megabytes) {
    form.querySelector(".error").textContent =
      `That is past the limit of ${form.dataset.megabytes} MB. Check that it is the right file.`;
  } else if (files.length) {
    send(form, data);
    // On a phone, what was read lies below the fold.
    const reveal = () => document.getElementById("fit").scrollIntoView({ block: "nearest" });
    document.addEventListener("drawn", () => form.querySelector(".error:empty") && reveal(), { once: true });
  }
}

document.addEventListener("change", ({ target }) => target.type === "file" && upload(target.files));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  upload(event.dataTransfer.files);
});
