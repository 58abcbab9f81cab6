// Runs first in each page. Playwright gives a syntax error no place, and the page's own event has it.
(() => {
  const tell = console.debug.bind(console);
  addEventListener('error', (event) => {
    if (event.error instanceof SyntaxError) tell(`plugincompass-syntax ${event.lineno} ${event.filename}`);
  });
  // A handler is compiled when it is first read. Hidden ones may be templates, with gaps to fill.
  addEventListener('load', () => {
    for (const node of document.querySelectorAll('*')) {
      for (const name of node.getAttributeNames()) {
        if (name.startsWith('on') && node.checkVisibility()) void node[name];
      }
    }
  });
})();
