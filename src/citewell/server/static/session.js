// Signing in and out. The token goes to the server once, for a cookie that no script can read.

import { post, remove } from "./api.js";
import { byId } from "./dom.js";
import { attempt } from "./notices.js";

// All of a browser's tabs share the cookie, so each must hear when another signs in or out.
const tabs = new BroadcastChannel(location.pathname);
tabs.addEventListener("message", ({ data }) => (data === "out" ? leave() : location.reload()));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

/** Show the form, and resolve to whoever signs in. */
export function signIn() {
  const [page, token, error] = ["sign-in", "token", "sign-in-error"].map(byId);
  if (history.state?.signedOut)
    byId("sign-in-lead").textContent = "You are no longer signed in. Paste a token to go on.";
  history.replaceState({ ...history.state, signedOut: false }, "");
  page.hidden = false;
  token.focus();
  return new Promise((resolve) => {
    page.addEventListener("submit", async (event) => {
      event.preventDefault();
      error.textContent = "";
      try {
        resolve(await post("session", { token: token.value.trim() }));
        page.remove();
        tabs.postMessage("in");
      } catch ({ status, message }) {
        error.textContent = status === 401 ? "That token is not valid. It may be incomplete, or revoked." : message;
        token.setAttribute("aria-invalid", "true");
        token.select();
      }
    });
  });
}

// Loading the page anew is the one sure way to leave nothing of the last person's on it.
export function signedOut() {
  history.replaceState({ ...history.state, signedOut: true }, "");
  location.reload();
}

function leave() {
  history.replaceState(null, "", location.pathname);
  location.reload();
}

export const signOut = attempt(async () => {
  await remove("session");
  tabs.postMessage("out");
  leave();
});
