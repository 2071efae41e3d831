// Chooses the page from the address, after signing in where the server has a token.

import { api } from "./api.js";
import { libraryPage } from "./library.js";
import { ThreadPage } from "./thread.js";
import { bar, h, notice, session, submit } from "./ui.js";

function signInPage() {
  const token = h("input", { type: "password", required: "", autofocus: "", "aria-label": "Token" });
  const problem = h("p.problem", { role: "alert" });
  const signIn = async (event) => {
    event.preventDefault();
    // No token has other characters than these, and a header cannot carry them.
    const typed = token.value.trim().replace(/[^!-~]/g, " ");
    try {
      await api.post("/session", undefined, { Authorization: `Bearer ${typed}` });
      location.reload();
    } catch (error) {
      problem.textContent = error.status === 401 ? "That is not this server’s token." : error.message;
    }
  };
  const form = h("form.ask", { onsubmit: signIn }, token, submit("Sign in"));
  return [bar(), notice("This server is private", "Give the token that it was started with.", form, problem)];
}

async function page() {
  const id = /^\/threads\/([^/]+)$/.exec(location.pathname)?.[1];
  try {
    Object.assign(session, await api.get("/session"));
    return id ? new ThreadPage(await api.get(`/threads/${id}`)).elements : libraryPage(await api.get("/threads"));
  } catch (error) {
    if (error.status === 401) return signInPage();
    return [bar(), notice("Nothing to show", error.message, h("p", h("a", { href: "/" }, "Go to the library")))];
  }
}

document.body.append(...(await page()));
