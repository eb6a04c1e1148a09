"use strict";
// The class decides what is shown. This draws it, always as text, and sends back what the student does.

const byId = (id) => document.getElementById(id);
const KEY = `labconsole ${location.pathname}`;
let token = stored();
let socket = null;
let retry = null;
let display = {};
let drawn = {};

// A browser that refuses storage still works, but a reload then needs the PIN.
function stored() {
  try {
    return localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

function keepToken(value) {
  token = value;
  try {
    value ? localStorage.setItem(KEY, value) : localStorage.removeItem(KEY);
  } catch {}
}

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

function paragraphs(text) {
  return text.split("\n\n").map((part) => make("p", {}, part));
}

function showOnly(id) {
  for (const each of ["join", "away", "seat"]) byId(each).hidden = each !== id;
  if (id !== "seat") byId("who").textContent = byId("connection").textContent = "";
  if (id !== "seat") drawn = {};
}

// The connection

function hangUp() {
  clearTimeout(retry);
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  socket = null;
}

function connect(first) {
  hangUp();
  const address = new URL("seat", location.origin + location.pathname.replace(/\/?$/, "/"));
  address.protocol = location.protocol === "https:" ? "wss:" : "ws:";
  socket = new WebSocket(address);
  socket.onopen = () => send(first);
  socket.onmessage = (event) => {
    const message = JSON.parse(event.data);
    RECEIVED[message.type](message);
  };
  socket.onclose = () => {
    if (token) comeBackSoon("Not connected. Your seat is kept. Trying again…");
    else RECEIVED.refused({ reason: "The class cannot be reached. Check your connection, and try again." });
  };
}

function comeBack() {
  if (token) connect({ type: "return", token });
  else showOnly("join");
}

function comeBackSoon(why) {
  byId("connection").textContent = why;
  retry = setTimeout(() => document.hidden || comeBack(), 1000 + 1000 * Math.random());
}

function send(message) {
  const open = socket?.readyState === WebSocket.OPEN;
  if (open) socket.send(JSON.stringify(message));
  return open;
}

// Where a comma marks decimals, a phone's pad of digits has no point.
function typedIn(field) {
  const commaIsThePoint = field.inputMode === "decimal" && (1.5).toLocaleString().includes(",");
  return commaIsThePoint ? field.value.replace(",", ".") : field.value;
}

function sendAnswer(typed) {
  const sent = send({ type: "answer", ask: display.ask.id, typed });
  byId("error").textContent = sent ? "" : "That was not sent. Try again once you are connected.";
}

const RECEIVED = {
  seated(message) {
    keepToken(message.token);
    byId("connection").textContent = byId("join-error").textContent = byId("pin").value = "";
    byId("pin-row").hidden = true;
  },
  unknown() {
    RECEIVED.refused({ reason: "Join again. If you had a seat, use the same nickname, and your PIN." });
    // Another tab may have joined since, and a code in the address means a new class.
    if (byId("code").value) byId("join-error").textContent = "";
    token = null;
  },
  refused(message) {
    hangUp();
    showOnly("join");
    byId("join-error").textContent = message.reason;
    if (message.needs_pin) {
      byId("pin-row").hidden = false;
      byId("pin").select();
    }
  },
  dismissed(message) {
    hangUp();
    if (message.coming_back) return comeBackSoon(message.reason);
    showOnly("away");
    byId("farewell").textContent = message.reason;
    byId("farewell").focus();
  },
  accepted() {
    byId("error").textContent = "";
  },
  rejected(message) {
    byId("error").textContent = message.reason;
    byId("typed")?.select();
  },
  preview(message) {
    if (display.ask?.id === message.ask && byId("typed") && typedIn(byId("typed")) === message.typed) {
      byId("preview").textContent = message.text;
    }
  },
  display: draw,
};

// Drawing. A part is drawn again only when it has changed, so that typing, focus and scrolling are left alone.

function part(id, content, build) {
  const key = JSON.stringify(content ?? null);
  if (drawn[id] === key) return false;
  drawn[id] = key;
  byId(id).replaceChildren(...(content ? build(content) : []));
  return true;
}

function optionButton(option) {
  const button = make("button", { type: "button" }, option.label, option.hint && make("small", {}, option.hint));
  button.onclick = () => sendAnswer(option.typed);
  return button;
}

function askForm(ask) {
  const question = make("h2", { id: "question", tabindex: -1 }, ask.question);
  if (ask.options) return [question, ...ask.options.map(optionButton)];
  const field = make("input", {
    id: "typed",
    inputmode: ask.keyboard,
    maxlength: ask.longest,
    autocomplete: "off",
    enterkeyhint: "send",
    "aria-labelledby": "question advice",
  });
  let pending = null;
  field.oninput = () => {
    clearTimeout(pending);
    pending = setTimeout(() => send({ type: "preview", ask: ask.id, typed: typedIn(field) }), 200);
  };
  const advice = make("label", { id: "advice", for: "typed" }, ask.advice);
  return [question, advice, field, make("p", { id: "preview", "aria-live": "polite" }), make("button", {}, "Send")];
}

function scoreTable(score) {
  const head = make("tr", {}, ...score.columns.map((name) => make("th", { scope: "col" }, name)));
  const rows = score.rows.map(([round, ...cells]) =>
    make("tr", {}, make("th", { scope: "row" }, round), ...cells.map((cell) => make("td", {}, cell))),
  );
  const table = make("table", {}, make("caption", {}, score.caption), make("thead", {}, head), make("tbody", {}, ...rows));
  return [table, ...score.notes.map((note) => make("p", { class: "small" }, note))];
}

function figure(slide) {
  return make(
    "figure",
    {},
    make("h2", {}, slide.title),
    make("p", {}, slide.lead),
    slide.image && make("img", { src: slide.image, alt: slide.alt }),
    ...slide.lines.map((line) => make("p", {}, line)),
    make("p", { class: "small" }, slide.note),
  );
}

function said(entry) {
  const words = [entry.text, entry.remark].filter(Boolean).join("\n");
  return make("p", {}, entry.speaker && make("b", {}, `${entry.speaker} `), words);
}

function discussion(questions) {
  const items = questions.map((question) => make("li", {}, question));
  return items.length ? [make("h2", {}, "To discuss"), make("ol", {}, ...items)] : [];
}

function draw(message) {
  display = message;
  showOnly("seat");
  byId("who").textContent = `${message.nickname} · PIN ${message.pin}`;
  const retitled = part("title", message.title || "The class", (title) => [title]);
  for (const id of ["notice", "result", "status", "clock"]) part(id, message[id], (text) => [text]);
  for (const id of ["text", "rules"]) part(id, message[id], paragraphs);
  part("talk", message.talk, (entries) => entries.map(said));
  part("score", message.score, scoreTable);
  part("own", message.own, (slide) => [figure(slide)]);
  part("slides", message.slides, (slides) => slides.map(figure));
  part("questions", message.questions, discussion);
  byId("rules-box").hidden = !message.rules || message.text.includes(message.rules);
  byId("again").hidden = !message.again;
  const asked = part("ask", message.ask, askForm);
  if (asked || retitled) {
    byId("error").textContent = "";
    // A screen reader and a keyboard start from the new question. The eye starts from what leads up to it.
    byId(message.ask ? "question" : "title").focus({ preventScroll: true });
    if (message.talk) byId(message.ask ? "status" : "talk").scrollIntoView({ block: "end" });
    else scrollTo(0, 0);
  }
  pointToTheQuestion();
}

// What the student does

byId("join").onsubmit = (event) => {
  event.preventDefault();
  const [nickname, code, pin] = ["nickname", "code", "pin"].map((id) => byId(id).value);
  if (!nickname.trim() || !code.trim()) return RECEIVED.refused({ reason: "Type a nickname and the code." });
  token = null;
  byId("join-error").textContent = "";
  connect({ type: "join", nickname, code, pin });
  byId("connection").textContent = "Joining…";
};

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  sendAnswer(typedIn(byId("typed")));
};

// On a small phone the rules fill the screen, and nothing else would show that a move is wanted below them.
function pointToTheQuestion() {
  const control = byId("ask").querySelector("input, button");
  byId("to-question").hidden = !control || control.getBoundingClientRect().top < innerHeight - 20;
}

for (const kind of ["scroll", "resize"]) addEventListener(kind, pointToTheQuestion);
byId("to-question").onclick = () => byId("ask").scrollIntoView({ block: "center" });
byId("again").onclick = () => send({ type: "again" });
byId("back").onclick = comeBack;

byId("leave").onclick = () => {
  if (confirm(`Leave the class? To come back you need your PIN, ${display.pin}.`) && send({ type: "leave" })) {
    keepToken(null);
  }
};

for (const kind of ["pointerdown", "keydown"]) {
  addEventListener(kind, () => {
    if (display.idle && send({ type: "here" })) display.idle = false;
  });
}

// A phone that was locked may hold a connection that is dead without having closed.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && token && byId("join").hidden && byId("away").hidden) comeBack();
});

// The QR code carries the class's code after the #, which browsers send to no server.
byId("code").value = new URLSearchParams(location.hash.slice(1)).get("c") ?? "";
history.replaceState(null, "", location.pathname);
comeBack();
