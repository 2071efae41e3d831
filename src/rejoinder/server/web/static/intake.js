// Taking a link or files.

import { api } from "./api.js";
import { fileTaker } from "./files.js";
import { button, fill, h, submit } from "./ui.js";

const open = ({ id }) => location.assign(`/threads/${id}`);

export function intake(reload) {
  const messages = h("div.messages");
  const say = (...lines) =>
    fill(
      messages,
      lines.map((line) => h("p.problem", { role: "alert" }, line)),
    );
  const attempt = (work) => work().catch((error) => say(error.message));

  const link = h("input", {
    type: "text",
    inputmode: "url",
    required: "",
    autofocus: "",
    spellcheck: "false",
    placeholder: "https://news.ycombinator.com/item?id=…",
    "aria-label": "Link to a thread",
  });
  const follow = h("input", { type: "checkbox" });
  const addLink = (event) => {
    event.preventDefault();
    attempt(() => api.post("/threads", { url: link.value.trim(), follow: follow.checked }).then(open));
  };

  const readings = h("div.readings", { "aria-live": "polite" });
  const takeFiles = fileTaker(readings, { open, reload });
  const addFiles = (files) => (say(), takeFiles(files));

  const picker = h("input", { type: "file", multiple: "", hidden: "" });
  picker.addEventListener("change", () => {
    addFiles([...picker.files]);
    picker.value = "";
  });
  acceptDrops(addFiles);

  const tryDemo = () => attempt(() => api.post("/demo").then(open));
  return h(
    "section.intake",
    h(
      "div",
      h("h1", "What is this thread arguing about?"),
      h("p.rj-standfirst", "The main points on each side, who answered them, and how."),
      h(
        "form",
        { onsubmit: addLink },
        h("div.ask", link, submit("Analyse")),
        h("label.check", follow, "Follow it live"),
      ),
      h(
        "p.rj-note",
        "Hacker News, Reddit, X, Bluesky, Mastodon, Discourse, Lobsters or GitHub. ",
        button(".rj-link", tryDemo, "Try a made-up thread"),
      ),
    ),
    button(
      ".drop",
      () => picker.click(),
      h("b", "Drop a file, or choose one"),
      h("span", "A platform’s export, a spreadsheet of comments or answers, or plain text"),
    ),
    picker,
    h("div.outcome", messages, readings),
  );
}

/** The whole window takes a drop, so that a near miss does not open the file in place of the app. */
function acceptDrops(take) {
  const mark = (isOver) => document.body.classList.toggle("dragging", isOver);
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => holdsFiles(event) && (event.preventDefault(), mark(true)));
  addEventListener("dragleave", (event) => mark(Boolean(event.relatedTarget) && holdsFiles(event)));
  addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    mark(false);
    take([...event.dataTransfer.files]);
  });
}
