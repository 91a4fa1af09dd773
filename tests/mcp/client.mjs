// The official client, remote-controlled by test_mcp.py. Its arguments are the server's command. Each line of input
// is [method, params, options], and gets one line of output. REVISION names one that needs no initialize.
import process from 'node:process';
import { createInterface } from 'node:readline';
import { setImmediate } from 'node:timers';

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [command, ...args] = process.argv.slice(2);
const mode = process.env.REVISION ? { pin: process.env.REVISION } : 'legacy';
const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
const transport = new StdioClientTransport({ command, args, env: process.env });
await client.connect(transport);

// The client drops a progress report that it reads together with the result.
const deliver = transport.onmessage;
transport.onmessage = (...message) => setImmediate(deliver, ...message);

async function call(params, { cancelAt }) {
    const controller = new globalThis.AbortController();
    const progress = [];
    const onprogress = (report) => {
        progress.push(report);
        if (report.message === cancelAt) controller.abort();
    };
    const result = await client.callTool(params, { onprogress, signal: controller.signal, timeout: 600000 });
    return { ...result, progress };
}

for await (const line of createInterface({ input: process.stdin })) {
    const [method, params, options] = JSON.parse(line);
    const pending = method === 'callTool' ? call(params, options) : client[method]();
    process.stdout.write(JSON.stringify(await pending.catch((error) => ({ thrown: String(error) }))) + '\n');
}
await client.close();
