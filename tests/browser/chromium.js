// Starting the installed Chromium with its own networking off.

import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath = [process.env.CHROMIUM ?? "chromium", "chromium-browser"]
    .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((dir) => resolve(dir, name)))
    .find(existsSync);
  const args = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--disable-gpu",
  ];
  return chromium.launch({ executablePath, args });
}
