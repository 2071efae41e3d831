// Taking a link or files.

import { api, sentence } from "./api.js";
import { button, count, fill, h, submit } from "./ui.js";

const FILE_OPTIONS = {
  format: ["Format", "table, reddit, kialo…"],
  encoding: ["Encoding", "utf-8"],
  id_column: ["Id column"],
  parent_column: ["Parent column"],
  text_column: ["Text column"],
  author_column: ["Author column"],
  thread_column: ["Thread column"],
};

const open = ({ id }) => location.assign(`/threads/${id}`);

export function intake(reload) {
  const messages = h("div.messages", { role: "alert" });
  const say = (...lines) =>
    fill(
      messages,
      lines.map((line) => h("p.problem", line)),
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

  let lastFiles = [];
  const fields = Object.entries(FILE_OPTIONS).map(([name, [label, placeholder = ""]]) =>
    h("label", label, h("input", { name, placeholder, spellcheck: "false" })),
  );
  const again = (event) => (event.preventDefault(), addFiles(lastFiles));
  const options = h("form.file-options", { onsubmit: again }, fields, h("button.rj-button", "Read it again"));
  const remedy = h("details", { hidden: "" }, h("summary", "Say how to read the file"), options);

  async function addFiles(files) {
    lastFiles = files;
    const chosen = remedy.open ? [...new FormData(options)].filter(([, value]) => value.trim()) : [];
    const [added, problems] = [[], []];
    let isMisread = false;
    for (const file of files) {
      fill(messages, h("p.rj-note", `Reading ${file.name}…`));
      try {
        const read = await api.post(`/uploads?${new URLSearchParams([["name", file.name], ...chosen])}`, file);
        added.push(...read.threads);
        problems.push(...read.problems.map((problem) => `Left out: ${sentence(problem)}`));
      } catch (error) {
        problems.push(error.message);
        isMisread ||= error.status === 400 || error.status === 422;
      }
    }
    if (added.length === 1 && !problems.length) return open(added[0]);
    say(...problems);
    if (added.length) messages.prepend(h("p.rj-note", `Added ${count(added.length, "thread")}.`));
    remedy.hidden = !isMisread;
    remedy.open &&= isMisread;
    reload();
  }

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
        "Hacker News, Reddit, X, Bluesky, Mastodon, Discourse or Lobsters. ",
        button(".rj-link", tryDemo, "Try a made-up thread"),
      ),
    ),
    button(
      ".drop",
      () => picker.click(),
      h("b", "Drop a file, or choose one"),
      h("span", "A platform’s JSON, a CSV of comments, a Kialo export or plain text"),
    ),
    picker,
    h("div.outcome", messages, remedy),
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
