"use strict";
// Steps through the scenes that narration.py prepares. Text only ever goes in as text.

const WIDTH = 600;
const MARGIN = 72; // round the furniture, for labels and players
const PLAYER_OFFSET = 49;
const ELBOW_ROOM = 52;
const STEP_MS = 1400;
const MOST_IN_A_RING = 10;

function html(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function svg(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function picture(parent, height, label) {
  return svg(parent, "svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label });
}

// Countermand

function drawCountermand(parent, stage, scene) {
  drawTable(parent, stage, scene);
  drawClock(parent, scene);
  const legend = html(parent, "p", "fine legend",
    `Dark cards are ${stage.names[0]}'s and pale cards ${stage.names[1]}'s; each player shows how many. ` +
    "Numbers on cards: the order of this turn's flips. !: caught with it. ×: paid as the penalty.");
  if (scene.givenBack?.length) legend.append(" ←: given back.");
  if (scene.walks?.length) legend.append(" A dashed ring: walked to there.");
  const [near, other] = rowLengths(stage);
  if (other) legend.append(` Rows of ${near} cards are numbered below the table. Rows of ${other} cards are numbered above.`);
}

// Each different length, from the nearest row on.
function rowLengths(stage) {
  const lengths = [];
  for (const [row, column] of stage.places) lengths[row] = column + 1;
  return [...new Set(lengths)];
}

function cardMarks(scene) {
  const marks = new Map();
  let flips = 0;
  for (const [what, card] of scene.actions ?? []) {
    if (what === "flips") marks.set(card, ["flipped", ++flips]);
    if (what === "caught") marks.set(card, ["caught", "!"]);
  }
  for (const card of scene.givenBack ?? []) marks.set(card, ["given-back", "←"]);
  for (const card of scene.paid ?? []) marks.set(card, ["paid", "×"]);
  return marks;
}

function drawTable(parent, stage, scene) {
  const [width, depth] = stage.furniture;
  const zoom = Math.min((WIDTH - 2 * MARGIN) / width, (stage.round ? 470 : 340) / depth);
  const height = depth * zoom + 2 * MARGIN;
  const at = ([x, y]) => [WIDTH / 2 + (x - stage.size[0] / 2) * zoom, height / 2 - (y - stage.size[1] / 2) * zoom];
  const table = picture(parent, height, `${stage.names[0]} has ${scene.held[0]} cards and ${stage.names[1]} has ${scene.held[1]}`);
  const [across, down] = [width * zoom, depth * zoom];
  svg(table, "rect", { class: "cloth", x: (WIDTH - across) / 2, y: MARGIN, width: across, height: down, rx: stage.round ? across / 2 : 0 });
  if (stage.places.length) labelPlaces(table, stage, at);

  const [wide, tall] = stage.card.map((side) => side * zoom);
  const marks = cardMarks(scene);
  stage.cards.forEach((centre, index) => {
    const [x, y] = at(centre);
    const [state, mark] = marks.get(index) ?? ["", ""];
    const card = svg(table, "g", { class: `card p${scene.owners[index]} ${state}`, "font-size": 0.66 * wide });
    svg(card, "rect", { x: x - wide / 2, y: y - tall / 2, width: wide, height: tall, rx: wide / 10 });
    if (mark) svg(card, "text", { x, y }, mark);
    const place = stage.places[index];
    if (place) svg(card, "title", {}, `r${place[0] + 1}c${place[1] + 1}`);
  });
  drawPlayers(table, stage, scene, at);
}

// Each where they last spun from, and a ring wherever the mover walked to.
function drawPlayers(table, stage, scene, at) {
  const outside = ([x, y, outX, outY]) => {
    const [edgeX, edgeY] = at([x, y]);
    return [edgeX + PLAYER_OFFSET * outX, edgeY - PLAYER_OFFSET * outY];
  };
  for (const [cx, cy] of (scene.walks ?? []).map(outside)) svg(table, "circle", { class: "walk", cx, cy, r: 12 });
  const edges = stage.seats.map((seat, index) => scene.standing[`p${index + 1}`] ?? seat);
  const spots = edges.map(outside);
  const apart = Math.hypot(spots[0][0] - spots[1][0], spots[0][1] - spots[1][1]);
  if (apart < ELBOW_ROOM) {
    // The one who waits makes way, along the edge.
    const mover = (scene.mover ?? 1) - 1;
    const [, , outX, outY] = edges[mover];
    spots[1 - mover] = [spots[mover][0] + ELBOW_ROOM * outY, spots[mover][1] + ELBOW_ROOM * outX];
  }
  spots.forEach(([x, y], index) => {
    const player = svg(table, "g", { class: `person p${index + 1} ${scene.mover === index + 1 ? "mover" : ""}` });
    svg(player, "rect", { x: x - 21, y: y - 19, width: 42, height: 38, rx: 12 });
    svg(player, "text", { x, y: y - 8 }, stage.badges[index]);
    svg(player, "text", { class: "count", x, y: y + 9 }, scene.held[index]);
  });
}

// The narration's r2c5. Where rows differ in length, the columns of a second length stand above.
function labelPlaces(table, stage, at) {
  const rows = [];
  stage.places.forEach(([row], index) => (rows[row] ??= []).push(at(stage.cards[index])));
  const [[left, top], [, bottom]] = [at([0, stage.size[1]]), at([0, 0])];
  const label = (points, along, place, prefix) => {
    const apart = points.length > 1 ? Math.abs(points[1][along] - points[0][along]) : Infinity;
    const every = Math.ceil((along ? 19 : 36) / apart);
    points.forEach((point, index) => {
      const [x, y] = along ? [place, point[1]] : [point[0], place];
      if (index % every === 0) svg(table, "text", { class: "place", x, y }, `${prefix}${index + 1}`);
    });
  };
  label(rows.map((row) => row[0]), 1, left - 16, "r");
  label(rows[0], 0, bottom + 13, "c");
  const other = rows.find((row) => row.length !== rows[0].length);
  if (other) label(other, 0, top - 13, "c");
}

// What each hand did while the coin spun.
function drawClock(parent, scene) {
  const clock = picture(parent, 100, scene.actions ? "The turn, second by second" : "");
  if (!scene.actions) return clock.setAttribute("aria-hidden", "true");
  const [left, room] = [58, WIDTH - 66];
  const at = (seconds) => left + (room * Math.min(seconds, scene.spin)) / (scene.spin || 1);
  const bar = (name, lane, from, to) =>
    svg(clock, "rect", { class: name, x: at(from), y: 4 + 24 * lane, width: Math.max(at(to) - at(from), 0), height: 20 });
  const lanes = scene.actions.some((action) => action[2]) ? ["coin", "left", "right"] : ["coin", "flips"];
  lanes.forEach((name, lane) => svg(clock, "text", { class: "left", x: 0, y: 14 + 24 * lane }, name));
  bar("coin", 0, 0, scene.spin);
  if (scene.rattle !== null) {
    bar("rattle", 0, scene.rattle, scene.spin);
    if (at(scene.spin) - at(scene.rattle) > 60) svg(clock, "text", { class: "left", x: at(scene.rattle) + 5, y: 14 }, "rattle");
  }
  let flips = 0;
  for (const [what, , hand, start, end] of scene.actions) {
    if (what === "flips") flips += 1;
    const lane = Math.max(lanes.indexOf(hand), 1);
    const mark = { flips, caught: "!", walks: "walk" }[what] ?? "";
    bar(`act ${what}`, lane, start, end);
    if (at(end) - at(start) > 9 * String(mark).length) svg(clock, "text", { x: (at(start) + at(end)) / 2, y: 14 + 24 * lane }, mark);
  }
  svg(clock, "line", { class: "still", x1: left + room, x2: left + room, y1: 0, y2: 76 });
  svg(clock, "text", { class: "left", x: left, y: 88 }, "0 s");
  svg(clock, "text", { class: "right", x: left + room, y: 88 }, `still at ${scene.spin.toFixed(2)} s`);
}

// Quick & Durdle

function drawDurdle(parent, stage, scene) {
  const seats = scene.lives.map((life, index) => ({ name: `p${index + 1}`, life, move: "", target: null, taken: 0, healed: 0 }));
  for (const [index, move, target, taken, healed] of scene.moves ?? []) Object.assign(seats[index], { move, target, taken, healed });
  for (const seat of seats) {
    const changes = [-seat.taken, seat.healed].filter(Boolean).map((by) => (by < 0 ? `−${-by}` : `+${by}`));
    seat.style = seat.life || seat.move ? seat.move.charAt(0) : "out";
    seat.state = seat.life ? `life ${seat.life}` : "out";
    if (changes.length) seat.state += ` (${changes.join(" ")})`;
  }
  (seats.length > MOST_IN_A_RING ? drawTiles : drawRing)(parent, seats);
}

function drawTiles(parent, seats) {
  const tiles = Object.assign(html(parent, "div", "tiles"), { tabIndex: 0 });
  for (const { name, move, target, style, state } of seats) {
    html(tiles, "div", style, `${name}\n${move}${target === null ? "" : ` → p${target + 1}`}\n${state}`);
  }
}

function drawRing(parent, seats) {
  const [wide, tall] = [124, 68];
  const height = seats.length === 2 ? 110 : seats.length < 7 ? 320 : 440;
  const ring = picture(parent, height, seats.map((seat) => `${seat.name}: ${seat.state}`).join(", "));
  const places = seats.map((_, index) => {
    const angle = Math.PI * (1 + (2 * index) / seats.length);
    return [WIDTH / 2 + (WIDTH / 2 - wide / 2 - 4) * Math.cos(angle), height / 2 + (height / 2 - tall / 2 - 4) * Math.sin(angle)];
  });
  seats.forEach((seat, index) => {
    const [x, y] = places[index];
    const box = svg(ring, "g", { class: `seat ${seat.style}` });
    svg(box, "rect", { x: x - wide / 2, y: y - tall / 2, width: wide, height: tall, rx: 6 });
    svg(box, "text", { x, y: y - 21 }, seat.name);
    svg(box, "text", { class: "move", x, y }, seat.move.replace("Q", "Quick ").replace("D", "Durdle "));
    svg(box, "text", { x, y: y + 21 }, seat.state);
  });
  seats.forEach((seat, index) => {
    if (places[seat.target]) drawArrow(ring, places[index], places[seat.target], wide, tall);
  });
}

// From the edge of one box to the edge of another, a little to one side so that a reply shows too.
function drawArrow(ring, [x, y], [toX, toY], wide, tall) {
  const angle = Math.atan2(toY - y, toX - x);
  const edge = 4 + Math.min(wide / 2 / Math.abs(Math.cos(angle)), tall / 2 / Math.abs(Math.sin(angle)));
  const tip = Math.hypot(toX - x, toY - y) - edge;
  svg(ring, "path", {
    class: "attack",
    d: `M${edge} 6H${tip - 9}v-4l9 4l-9 4v-4`,
    transform: `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})`,
  });
}

// The controls

function startPlayer(player) {
  const find = (selector) => player.querySelector(selector);
  const { game, stage, scenes } = JSON.parse(find("script").textContent);
  const draw = game === "countermand" ? drawCountermand : drawDurdle;
  const [slider, playButton, last] = [find("input"), find('[data-go="play"]'), scenes.length - 1];
  let [now, timer] = [0, null];

  function show(index) {
    now = slider.value = Math.min(Math.max(index, 0), last);
    const scene = scenes[now];
    slider.setAttribute("aria-valuetext", scene.heading);
    find(".heading").textContent = scene.heading;
    find(".outcome").textContent = scene.outcome.join("; ");
    find(".lines").replaceChildren();
    for (const line of scene.lines) html(find(".lines"), "li", "", line);
    if (find(".stage").contains(document.activeElement)) player.focus(); // or the keys would be lost
    find(".stage").replaceChildren();
    draw(find(".stage"), stage, scene);
    if (now === last) pause();
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    playButton.textContent = "Play";
  }

  function play() {
    timer = setInterval(() => show(now + 1), STEP_MS);
    playButton.textContent = "Pause";
    show(now === last ? 0 : now + 1);
  }

  function go(where) {
    if (where === "play" && timer === null) return play();
    pause();
    show({ first: 0, back: now - 1, next: now + 1, last }[where] ?? now);
  }

  for (const button of player.querySelectorAll("button")) button.addEventListener("click", () => go(button.dataset.go));
  slider.addEventListener("input", () => {
    pause();
    show(slider.valueAsNumber);
  });
  // A page of one game takes the keys wherever the focus is. Space plays even on a button,
  // which Enter presses.
  const listener = player.closest(".one-game") ? document : player;
  listener.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  listener.addEventListener("keydown", (event) => {
    const where = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", " ": "play" }[event.key];
    if (!where || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (where !== "play" || !event.repeat) go(where);
  });
  find(".controls").hidden = false;
  show(0);
}

document.querySelectorAll(".player").forEach(startPlayer);
