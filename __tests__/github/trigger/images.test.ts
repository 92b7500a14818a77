import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { connect } from '../../../src/github/client.js';
import { fixedToken } from '../../../src/github/credentials.js';
import { fetchImages, isAttachment } from '../../../src/github/trigger/images.js';

test.each([
  ['https://github.com/user-attachments/assets/1a-2b', true, false],
  ['https://github.com/acme/app/assets/12/1a-2b', true, false],
  ['https://private-user-images.githubusercontent.com/1/2-1a.png?jwt=x', true, false],
  ['https://git.example/storage/user/5/files/1a-2b', false, true],
  ['https://github.com/acme/app/raw/main/a.png', false, false],
  ['https://github.com/user-attachments/assets/../../acme/app', false, false],
  ['https://github.com.example/user-attachments/assets/1a', false, false],
  ['https://github.com@files.example/user-attachments/assets/1a', false, false],
  ['a.png', false, false],
])('%s is an attachment of github.com: %s, and of another server: %s', (address, ...expected) => {
  const servers = ['https://github.com', 'https://git.example'];
  expect(servers.map((server) => isAttachment(address, `${server}/acme/app`))).toEqual(expected);
});

test('a signed address is preferred, and what is no image, too large or gone is named', async () => {
  const server = createServer(({ url }, response) => {
    const name = url.split('/').at(-1);
    if (name === 'page') return response.writeHead(200, { 'content-type': 'text/html' }).end('Sign in');
    if (name !== 'private?jwt=a&b=c' && name !== 'large') return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'image/png' }).end(Buffer.alloc(name === 'large' ? 6 * 2 ** 20 : 1));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const github = connect({ serverUrl: url, apiUrl: url, graphqlUrl: url, owner: 'a', repo: 'b' }, fixedToken('token'));
  const addresses = ['private', 'page', 'large', 'gone'].map((name) => `${url}/user-attachments/assets/${name}`);

  const images = await fetchImages(github, addresses, `<img src="${addresses[0]}?jwt=a&amp;b=c">`);
  server.close().closeAllConnections();
  expect(images.map(({ name, problem }) => name ?? problem)).toEqual([
    'image-1.png',
    'it is no PNG, JPEG, GIF or WebP file',
    'it is larger than 5 MiB',
    'GitHub answered 404',
  ]);
});
