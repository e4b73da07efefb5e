// OAuth as the MCP authorization spec has it, against a provider on loopback. HORNBOX names the binary.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, before, test } from 'node:test';
import { OAuth2Issuer, OAuth2Server } from 'oauth2-mock-server';

const hornbox = process.env.HORNBOX ?? 'target/debug/hornbox';
const AUDIENCE = 'https://rules.example.com/mcp';
const SCOPE = 'api://hornbox/rules';
const METADATA = 'resource_metadata="https://rules.example.com/.well-known/oauth-protected-resource/mcp"';
const project = mkdtempSync(join(tmpdir(), 'hornbox-'));
const provider = new OAuth2Server();
/** @type {import('node:child_process').ChildProcessWithoutNullStreams} */
let server;
let url = '';

/** @param {string[]} words */
const run = (...words) => execFileSync(hornbox, [...words, '--dir', project], { encoding: 'utf8', stdio: 'pipe' });

before(async () => {
  await provider.issuer.keys.generate('RS256', { kid: 'first' });
  await provider.start(0, '127.0.0.1');
  mkdirSync(join(project, '.hornbox'));
  run('remember', 'n(1).');
  run('grant', 'readers', 'default', 'read');
  run('grant', 'writers', 'default', 'write');
  const trust = ['--issuer', String(provider.issuer.url), '--audience', `${AUDIENCE}/`, '--scope', SCOPE];
  const claims = ['--claim', 'groups', '--name-claim', 'email', '--admin', 'admins'];
  server = spawn(hornbox, ['serve', '--dir', project, '--http', '127.0.0.1:0', ...trust, ...claims]);
  const [line] = await once(createInterface(server.stderr), 'line');
  url = line.split(' ').at(-1);
});

after(async () => {
  server.kill();
  await Promise.all([once(server, 'exit'), provider.stop()]);
  rmSync(project, { recursive: true });
});

/** @param {object} claims */
function tokenWith(claims, kid = 'first', issuer = provider.issuer) {
  const usual = { aud: AUDIENCE, email: 'agent@example.com', scope: `openid ${SCOPE}`, groups: ['readers'] };
  return issuer.buildToken({ kid, scopesOrTransform: (_, payload) => Object.assign(payload, usual, claims) });
}

/** @param {string | undefined} token @param {object} given */
async function call(token, name = 'query', given = { goal: 'n(X)' }) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
    'io.modelcontextprotocol/clientInfo': { name: 'tests', version: '1' },
  };
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'tools/call',
      'mcp-name': name,
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: given, _meta } }),
  });
  const text = await response.text();
  const message = text.match(/\{"jsonrpc".*/)?.[0];
  const reply = message && JSON.parse(message).result.structuredContent;
  return { status: response.status, challenge: response.headers.get('www-authenticate'), reply, text };
}

test('a client without a token is led to the provider', async () => {
  const { status, challenge } = await call(undefined);
  assert.deepEqual([status, challenge], [401, `Bearer scope="${SCOPE}", ${METADATA}`]);
  for (const path of ['', '/mcp']) {
    const metadata = await (await fetch(new URL(`/.well-known/oauth-protected-resource${path}`, url))).json();
    assert.deepEqual([metadata.resource, metadata.authorization_servers], [AUDIENCE, [provider.issuer.url]]);
  }
});

test('the claim gives the rights, and the name is the author', async () => {
  const [reader, writer, admin] = await Promise.all(
    [['readers'], ['readers', 'writers'], 'admins'].map((groups) => tokenWith({ groups })),
  );
  assert.deepEqual((await call(reader)).reply.answers, [{ X: '1' }]);
  assert.equal((await call(reader, 'remember', { clauses: 'm(1).' })).reply.error.kind, 'permission');
  assert.equal((await call(writer, 'remember', { clauses: 'm(1).' })).reply.added, 1);
  assert.equal((await call(reader, 'history', {})).reply.revisions[0].author, 'agent@example.com');
  const create = { action: 'create', name: 'team' };
  assert.equal((await call(writer, 'memories', create)).reply.error.kind, 'permission');
  assert.equal((await call(admin, 'memories', create)).reply.error, undefined);
});

test('a good token without the scope or a grant gets 403', async () => {
  for (const claims of [{ scope: 'openid' }, { groups: ['strangers'] }, { groups: undefined }]) {
    const { status, challenge } = await call(await tokenWith(claims));
    assert.deepEqual([status, challenge], [403, `Bearer error="insufficient_scope", scope="${SCOPE}", ${METADATA}`]);
  }
});

test('signature, issuer, audience and times are checked', async () => {
  const now = Math.floor(Date.now() / 1000);
  const other = new OAuth2Issuer();
  other.url = provider.issuer.url;
  await other.keys.generate('RS256', { kid: 'first' });
  const [header, payload, signature] = (await tokenWith({})).split('.');
  const tokens = [
    ...[{ iss: 'https://other.example.com' }, { aud: 'other' }, { aud: undefined }].map((claims) => tokenWith(claims)),
    ...[{ exp: now - 60 }, { exp: undefined }, { nbf: now + 60 }].map((claims) => tokenWith(claims)),
    tokenWith({}, 'first', other),
    `${header}.${(await tokenWith({ groups: ['admins'] })).split('.')[1]}.${signature}`,
    `${Buffer.from('{"alg":"none"}').toString('base64url')}.${payload}.`,
    `${Buffer.from('{"alg":"HS256","kid":"first"}').toString('base64url')}.${payload}.${signature}`,
  ];
  for (const token of await Promise.all(tokens)) {
    const { status, challenge } = await call(token);
    assert.deepEqual([status, challenge], [401, `Bearer error="invalid_token", scope="${SCOPE}", ${METADATA}`], token);
  }
});

test('the tokens of Entra ID and Cognito are understood', async () => {
  const cognito = { aud: undefined, token_use: 'access', client_id: AUDIENCE };
  for (const [claims, status] of /** @type {[object, number][]} */ ([
    [{ scope: undefined, scp: 'read rules' }, 200],
    [{ scope: 'rules' }, 403],
    [{ aud: `${AUDIENCE}/` }, 200],
    [cognito, 200],
    [{ ...cognito, client_id: 'other' }, 401],
    [{ ...cognito, token_use: 'id' }, 401],
    [{ ...cognito, aud: 'other' }, 401],
  ])) {
    assert.equal((await call(await tokenWith(claims))).status, status, JSON.stringify(claims));
  }
  assert.match((await call(await tokenWith({ groups: undefined, _claim_names: { groups: 'src1' } }))).text, /too many/);
});

test('a new key of the provider works at once', async () => {
  await provider.issuer.keys.generate('ES256', { kid: 'second' });
  assert.equal((await call(await tokenWith({}, 'second'))).status, 200);
});

test('a token of the store works beside those of the provider', async () => {
  assert.equal((await call(run('token', 'create', 'readers').trim())).reply.status, 'true');
});
