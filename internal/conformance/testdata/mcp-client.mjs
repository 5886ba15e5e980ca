// The official TypeScript SDK as a client. Its one argument is {command, args, env, call}: the server to start over
// stdio, and the tool call to make. It prints the result, or fails as the SDK does.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const { call, ...server } = JSON.parse(process.argv[1]);
const client = new Client({ name: 'conformance', version: '1.0.0' });
await client.connect(new StdioClientTransport(server));
try {
  // The SDK checks a result against the tool's output schema only once it has listed the tools.
  await client.listTools();
  console.log(JSON.stringify(await client.callTool(call)));
} finally {
  await client.close();
}
