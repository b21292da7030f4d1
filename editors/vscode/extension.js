const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("bnspec").get("command");
  client = new LanguageClient("bnspec", { command, args: ["lsp"] }, { documentSelector: [{ language: "bn" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
