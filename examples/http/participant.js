// A TCC participant with no dependencies: node participant.js FILE [PORT], with SIGNING_KEY set.
// One JSON file stands in for a database, so the barrier's row and the balances commit together.
'use strict';
const crypto = require('node:crypto');
const fs = require('node:fs');
const http = require('node:http');

const [file, port = 0] = process.argv.slice(2);
const key = process.env.SIGNING_KEY;
const MAX_BODY = 1 << 20;
const MAX_AGE_SECONDS = 300;

class Rejected extends Error {}

// The business: money is held at Try, and moves at Confirm.
const operations = {
  debit: {
    try(account, amount) {
      if (account.free < amount) throw new Rejected(`only ${account.free} is free`);
      account.free -= amount;
      account.held += amount;
      return { left: account.free };
    },
    confirm(account, amount) {
      account.held -= amount;
    },
    cancel(account, amount) {
      account.held -= amount;
      account.free += amount;
    },
  },
  credit: {
    try: () => null,
    confirm(account, amount) {
      account.free += amount;
    },
    cancel() {},
  },
};

function run(data, operation, phase, input) {
  if (!Object.hasOwn(data.accounts, input?.account)) throw new Rejected('there is no such account');
  if (!Number.isSafeInteger(input.amount) || input.amount < 1) throw new Rejected('the amount is not valid');
  return operations[operation][phase](data.accounts[input.account], input.amount);
}

// The barrier: what each phase does, by the state of the branch's row.
function barrier(data, id, phase, tried, work) {
  const row = data.rows[id] ?? { state: 'NONE' };
  const settle = (state, answer) => (data.rows[id] = { state, answer }).answer;
  if (tried && ['NONE', 'REJECTED'].includes(row.state)) return [500, 'the row of a Try that succeeded has been lost'];
  switch (`${phase} ${row.state}`) {
    case 'try NONE':
      try {
        return [200, settle('TRIED', work())];
      } catch (error) {
        if (!(error instanceof Rejected)) throw error;
        return [409, settle('REJECTED', error.message)];
      }
    case 'try TRIED':
    case 'try CONFIRMED':
      return [200, row.answer];
    case 'try REJECTED':
      return [409, row.answer];
    case 'try CANCELLED':
      return [409, 'the branch has been cancelled'];
    case 'confirm TRIED':
    case 'cancel TRIED':
      work();
      settle(phase === 'confirm' ? 'CONFIRMED' : 'CANCELLED', row.answer);
      return [200, null];
    case 'cancel NONE':
      return [200, settle('CANCELLED', null)];
    case 'confirm CONFIRMED':
    case 'cancel CANCELLED':
    case 'cancel REJECTED':
      return [200, null];
    default:
      return [500, `${phase} cannot run: the row is ${row.state}`];
  }
}

function load() {
  if (fs.existsSync(file)) return JSON.parse(fs.readFileSync(file, 'utf8'));
  return { accounts: { 'A-1': { free: 500, held: 0 }, 'B-7': { free: 0, held: 0 } }, rows: {} };
}

// It survives a killed process. A real database also survives a power cut.
function commit(data) {
  fs.writeFileSync(`${file}.new`, JSON.stringify(data));
  fs.renameSync(`${file}.new`, file);
}

function isSigned({ url, headers }, body) {
  const [time, ...signatures] = (headers['entente-signature'] ?? '').split(',');
  const seconds = time.slice('t='.length);
  const call = ['xid', 'began', 'branch', 'phase'].map((name) => headers[`entente-${name}`]);
  const head = [seconds, url, ...call, headers['entente-decided'] ?? 'false', ''].join('\n');
  const expected = Buffer.from(`v1=${crypto.createHmac('sha256', key).update(head).update(body).digest('hex')}`);
  const matches = (given) => given.length === expected.length && crypto.timingSafeEqual(given, expected);
  return Math.abs(Date.now() / 1000 - seconds) < MAX_AGE_SECONDS && signatures.map((each) => Buffer.from(each)).some(matches);
}

// It never awaits, so one call runs at a time, as a row lock would have it.
function serve(request, body) {
  if (request.method === 'GET' && request.url === '/accounts') return [200, load().accounts];
  const [, operation, phase] = /^\/(debit|credit)\/(try|confirm|cancel)$/.exec(request.url) ?? [];
  if (!operation) return [404, 'there is no such route'];
  if (!isSigned(request, body)) return [401, 'the call is not signed by the coordinator'];
  const id = ['began', 'xid', 'branch'].map((name) => request.headers[`entente-${name}`]).join('/');
  const data = load();
  const { input, tried } = JSON.parse(body);
  const answer = barrier(data, id, phase, tried, () => run(data, operation, phase, input));
  commit(data);
  return answer;
}

const server = http.createServer(async (request, response) => {
  let status;
  let answer;
  try {
    const parts = [];
    let size = 0;
    for await (const part of request) {
      if ((size += part.length) > MAX_BODY) throw new Error('the body is too large');
      parts.push(part);
    }
    [status, answer] = serve(request, Buffer.concat(parts));
  } catch (error) {
    [status, answer] = [500, error.message];
  }
  response.writeHead(status, { 'Content-Type': status === 200 ? 'application/json' : 'text/plain' });
  response.end(status === 200 ? JSON.stringify(answer) : answer);
});

if (!file || !key) {
  console.error('usage: SIGNING_KEY=... node participant.js FILE [PORT]');
  process.exit(2);
}
server.listen(port, '127.0.0.1', () => console.log(`listening on http://127.0.0.1:${server.address().port}`));
