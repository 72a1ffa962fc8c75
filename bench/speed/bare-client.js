// The program that bare.js times: reads job.json, makes its calls and writes answers.json.
import { readFileSync, writeFileSync } from 'node:fs';
import OpenAI from 'openai';
import pLimit from 'p-limit';

const { rows, inFlight, agent, model, judges } = JSON.parse(readFileSync('job.json', 'utf8'));
const client = new OpenAI({ maxRetries: 0 });
const limit = pLimit(inFlight);

async function judge(text) {
  const messages = [{ role: 'user', content: `Grade this answer in JSON: ${text}` }];
  const { choices } = await client.chat.completions.create({
    model,
    messages,
    response_format: { type: 'json_object' },
  });
  return JSON.parse(choices[0].message.content);
}

async function answer({ query }, version) {
  const request = { input: query, agent_reference: { type: 'agent_reference', name: agent.name, version } };
  const { output_text: text } = await limit(() => client.responses.create(request));
  return { text, verdicts: await Promise.all(Array.from({ length: judges }, () => judge(text))) };
}

const answers = await Promise.all(rows.flatMap((row) => agent.versions.map((version) => answer(row, version))));
writeFileSync('answers.json', JSON.stringify(answers));
