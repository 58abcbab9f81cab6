// An OpenCode plugin. It prints, beside the events of `opencode run`, what those leave out.

const tell = (type, sessionID, more) => console.log(JSON.stringify({ type, sessionID, ...more }));

export const Reporter = async () => ({
  "chat.params": async ({ sessionID }) => tell("model_asked", sessionID),
  event: async ({ event: { type, properties } }) => {
    const { sessionID, status, info, part } = properties ?? {};
    if (type === "session.status" && status?.type === "retry") {
      const seconds = Math.max(0, Math.round((status.next - Date.now()) / 1000));
      tell("model_retry", sessionID, { attempt: status.attempt, message: status.message, seconds });
    } else if (type === "message.part.updated" && part?.type === "step-start") {
      tell("model_answers", part.sessionID);
    } else if (type === "message.updated" && info?.role === "assistant" && info.summary) {
      tell("summary", info.sessionID, { messageID: info.id });
    }
  },
});
