// The official TypeScript SDK as a client. Its one argument is {command, args, call}: the server to start over
// stdio, and the tool call to make. It prints the result, or fails as the SDK does.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { takeResult } from '@modelcontextprotocol/sdk/shared/responseMessage.js';

const { call, ...server } = JSON.parse(process.argv[1]);
const client = new Client({ name: 'conformance', version: '1.0.0' });
await client.connect(new StdioClientTransport(server));
try {
  // The SDK checks a result against the tool's output schema only once it has listed the tools.
  const { tools } = await client.listTools();
  const needsTask = tools.find((tool) => tool.name === call.name).execution?.taskSupport === 'required';
  const result = needsTask ? takeResult(client.experimental.tasks.callToolStream(call)) : client.callTool(call);
  console.log(JSON.stringify(await result));
} finally {
  await client.close();
}
