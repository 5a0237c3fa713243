importScripts("../dist/triecube-cube.min.js");

self.onmessage = ({ data: [step, argument] }) =>
  import("./in-browser.js")
    .then(({ STEPS }) => STEPS[step](argument))
    .then(
      (result) => postMessage({ result }),
      (error) => postMessage({ error: String(error) }),
    );
