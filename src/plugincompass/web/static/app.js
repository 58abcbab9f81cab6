// What every page does: keep the token, call the server with it, and refresh what is live.

const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  localStorage.token = given;
  history.replaceState(null, "", location.pathname);
}

const trouble = document.getElementById("trouble");
trouble.onclick = () => (trouble.hidden = true);

/** Shows what went wrong, and then throws it. */
export async function call(method, url, body) {
  trouble.hidden = true;
  try {
    const headers = { Authorization: `Bearer ${localStorage.token}`, "Content-Type": "application/json" };
    const reply = await fetch(url, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    const data = text && reply.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : null;
    if (!reply.ok) throw new Error(data?.detail[0].msg ?? data?.detail ?? text);
    return data;
  } catch (error) {
    complain(error.message);
    throw error;
  }
}

export function complain(text) {
  trouble.textContent = text;
  trouble.hidden = false;
}

document.addEventListener("click", async ({ target }) => {
  if (target.dataset.open) {
    // Opened now, since browsers block a window that opens after a wait.
    const tab = window.open();
    tab.opener = null;
    try {
      tab.location = (await call("POST", `/api/sites/${target.dataset.open}/open`)).login_url;
    } catch {
      tab.close();
    }
  } else if (target.dataset.delete) {
    await call("DELETE", `/api/sites/${target.dataset.delete}`);
    target.closest("tr")?.remove();
  }
});

async function refresh() {
  const live = document.querySelector("#live[data-refresh]");
  if (!live) return;
  try {
    if (document.hidden) return;
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    const fresh = page.getElementById("live");
    if (!fresh.isEqualNode(live)) live.replaceWith(fresh);
  } catch {
    complain("The server does not answer, so this page is out of date.");
  } finally {
    setTimeout(refresh, 3000);
  }
}
setTimeout(refresh, 3000);
