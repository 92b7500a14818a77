import * as z from 'zod';

/** An issue as an event has it. Its author can edit it afterwards, so it is never fetched again. */
export const issueSchema = z.object({
  number: z.number(),
  title: z.string().default(''),
  body: z.string().nullish(),
  state: z.string().optional(),
  user: z.object({ login: z.string() }).nullish(),
  /** In a label's event, when the label was added. */
  updated_at: z.string().optional(),
});

export type Issue = z.infer<typeof issueSchema>;
