import { call, complain } from "./app.js";

const byId = (id) => document.getElementById(id);
const composer = byId("composer");

byId("new-project")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { id } = await call("POST", "/api/projects", { name: event.target.elements.name.value });
  location = `/projects/${id}`;
});

if (composer) converse(`/api/projects/${composer.dataset.project}`, composer.elements);

const { models, problem } = await call("GET", "/api/models");
byId("set-up").textContent = problem;
byId("set-up").hidden = !problem;
const choice = composer?.elements.model;
for (const name of models) if (choice && name !== choice.value) choice.add(new Option(name));

function converse(url, { content, model, testing, send, stop }) {
  composer.onsubmit = async (event) => {
    event.preventDefault();
    await call("POST", `${url}/messages`, {
      content: content.value,
      model: model.value,
      cli: "opencode",
      externalTestingEnabled: testing.checked,
    });
    content.value = "";
  };
  content.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!send.hidden) composer.requestSubmit();
  };
  stop.onclick = () => call("POST", `${url}/stop`);

  const events = new EventSource(`${url}/events`);
  events.onerror = () => {
    if (events.readyState === EventSource.CLOSED) complain("The server was restarted. Open the link that it printed.");
  };
  events.onmessage = ({ data }) => {
    const { items, busy, files } = JSON.parse(data);
    const scroller = byId("scroller");
    const follows = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 120;
    const slots = byId("conversation");
    // The server's templates have escaped this HTML.
    for (const [number, html] of Object.entries(items)) {
      while (slots.children.length <= number) slots.append(document.createElement("div"));
      slots.children[number].innerHTML = html;
    }
    if (files !== undefined) byId("files").innerHTML = files;
    send.hidden = busy;
    stop.hidden = byId("working").hidden = !busy;
    if (follows) scroller.scrollTop = scroller.scrollHeight;
  };
}
