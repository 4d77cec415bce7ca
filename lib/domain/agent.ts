export type AgentView = {
  name: string;
  description: string;
  suggestions: string[];
  model: string;
  /** Whether it runs on the offline demo model. */
  demo: boolean;
};
