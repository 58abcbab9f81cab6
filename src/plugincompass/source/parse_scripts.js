// Prints each script's syntax error. The argument is a file of them all, as JSON. None of them runs.
const vm = require('node:vm');

const errors = {};
for (const [name, { code, isModule }] of Object.entries(require(process.argv[2]))) {
  try {
    isModule ? new vm.SourceTextModule(code) : new vm.Script(code, { filename: 'script' });
  } catch (error) {
    if (error.name === 'SyntaxError') {
      errors[name] = [error.message, Number(/^script:(\d+)/.exec(error.stack)?.[1]) || null];
    }
  }
}
console.log(JSON.stringify(errors));
