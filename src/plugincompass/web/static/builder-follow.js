// Asks for a project's changes. A browser has six connections to a server for all its tabs, so no
// tab may hold one open.

import { byId } from "./builder-view.js";

const TROUBLES = {
  401: "The server was restarted. Open the link that it printed.",
  404: "This project is gone: it was deleted, or its folder was removed.",
};
const NO_ANSWER = "The server does not answer, so this page is out of date. It keeps trying.";

/** Gives each change to `show`. Returns a function that asks again at once. */
export function follow(url, show) {
  let cursor = "";
  let latest = 0;
  let timer;

  async function ask() {
    clearTimeout(timer);
    const mine = ++latest;
    const { change, trouble = "" } = await read(`${url}/changes?since=${cursor}`);
    // An older answer would undo what the user has done since.
    if (mine !== latest) return;
    timer = setTimeout(ask, document.hidden ? 10_000 : change?.busy ? 300 : 1500);
    cursor = change?.cursor ?? cursor;
    const offline = byId("offline");
    if (offline.textContent !== trouble) offline.textContent = trouble;
    offline.hidden = !trouble;
    show(change ?? { busy: false });
  }

  document.addEventListener("visibilitychange", () => document.hidden || ask());
  ask();
  return ask;
}

async function read(url) {
  try {
    const reply = await fetch(url, { signal: AbortSignal.timeout(15_000) });
    return reply.ok ? { change: await reply.json() } : { trouble: TROUBLES[reply.status] ?? NO_ANSWER };
  } catch {
    return { trouble: NO_ANSWER };
  }
}
