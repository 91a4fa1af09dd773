// Drives Playwright for drivers.py: one JSON command a line. It times each call itself, as a program that uses the
// library would see it.

import process from 'node:process';
import { performance } from 'node:perf_hooks';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

let browser, page;
const byRef = (ref) => page.locator(`aria-ref=${ref}`);

const commands = {
    async start(url, executablePath, args) {
        browser = await chromium.launch({ executablePath, args });
        page = await browser.newPage();
        await page.goto(url);
    },
    stop: () => browser.close(),
    open: (url) => page.goto(url).then(() => null),
    js: (expression) => page.evaluate(expression),
    snapshot: () => page.ariaSnapshot({ mode: 'ai' }),
    click: (ref) => byRef(ref).click(),
    type: (ref, text) => byRef(ref).pressSequentially(text),
    fill: (ref, text) => byRef(ref).fill(text),
    screenshot: (path) => page.screenshot({ path }).then(() => null),
    pdf: (path) => page.pdf({ path }).then(() => null),
};

for await (const line of createInterface({ input: process.stdin })) {
    const [name, ...args] = JSON.parse(line);
    const start = performance.now();
    const result = (await commands[name](...args)) ?? null;
    process.stdout.write(`${JSON.stringify([performance.now() - start, result])}\n`);
}
