// Prints each event that is posted to it. It checks no signature, so it listens on loopback only.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const port = Number(process.env.PORT ?? 3000);

async function handle(request, response) {
  try {
    const body = await text(request);
    // Unless it is told otherwise, GitHub posts a form that has the JSON in its field "payload".
    const isForm = request.headers['content-type']?.startsWith('application/x-www-form-urlencoded');
    const event = JSON.parse(isForm ? new URLSearchParams(body).get('payload') : body);
    console.log(request.headers['x-github-event'], JSON.stringify(event.issue?.title ?? event.repository?.full_name));
    response.writeHead(204).end();
  } catch (error) {
    // Any answer but 2xx fails the run, and is kept on its receipt.
    response.writeHead(500).end(String(error));
  }
}

const server = createServer((request, response) => void handle(request, response));
server.listen(port, '127.0.0.1', () => console.log(`Listening on port ${port}`));
