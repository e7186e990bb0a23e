// Takes three turns of one chat with OpenAI's own package, and prints what it saw as JSON.
const { OpenAI, NotFoundError } = require("openai");

async function main(baseURL, model) {
  const client = new OpenAI({ baseURL, apiKey: "any token", maxRetries: 0 });
  const seen = { models: [], replies: [], promptTokens: [] };
  for await (const listed of client.models.list()) seen.models.push(listed.id);

  const messages = [{ role: "system", content: "Be brief." }];
  const note = (message, usage) => {
    messages.push(message);
    seen.replies.push(message.content);
    seen.promptTokens.push(usage.prompt_tokens);
  };

  messages.push({ role: "user", content: "Whole" });
  const whole = await client.chat.completions.create({ model, messages, temperature: 0 });
  note(whole.choices[0].message, whole.usage);

  messages.push({ role: "user", content: [{ type: "text", text: "Chunks" }] });
  const options = { model, messages, stream_options: { include_usage: true } };
  let content = "", usage;
  for await (const chunk of await client.chat.completions.create({ ...options, stream: true })) {
    content += chunk.choices[0]?.delta.content ?? "";
    usage = chunk.usage ?? usage;
  }
  note({ role: "assistant", content }, usage);

  // This helper is the strict one: it wants a role and a finish reason.
  messages.push({ role: "user", content: "Gathered" });
  const gathered = await client.chat.completions.stream(options).finalChatCompletion();
  note(gathered.choices[0].message, gathered.usage);

  await client.chat.completions.create({ model: "ollama/absent", messages: [{ role: "user", content: "Anyone?" }] }).catch((error) => {
    if (error instanceof NotFoundError) seen.notFound = error.code;
  });
  console.log(JSON.stringify(seen));
}

main(...process.argv.slice(2));
