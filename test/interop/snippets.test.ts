import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SOURCES } from './install.ts';
import { manual, snippet, snippets } from './snippets.ts';

const source = (path) => readFileSync(`${SOURCES}/${path}`, 'utf8');

test("the manual's programs are those that the tests run", () => {
  expect(source('go/service/telemetry.go')).toBe(`package main\n\n${snippet('Go')}`);
  expect(source('browser/telemetry.js')).toBe(snippet('From a browser'));
});

test('the manual has no set-up that the tests do not run', () => {
  expect(snippets.map(({ heading }) => heading).filter((heading) => heading !== 'From files')).toEqual([
    'From an SDK',
    'Node.js',
    'Python',
    'Java',
    'Go',
    'From a Collector',
    'From a browser',
  ]);
});

test('the packages that the manual says to install are among those that the tests install', () => {
  const named = Array.from(manual.matchAll(/`(@?opentelemetry[/-][\w-]+)`/g), ([, name]) => name);
  const installed = [
    ...Object.keys(JSON.parse(source('node/package.json')).dependencies),
    ...source('python/requirements.txt').match(/^[\w-]+/gm),
  ];
  expect(named.length).toBeGreaterThan(0);
  expect(installed).toEqual(expect.arrayContaining(named));
});
