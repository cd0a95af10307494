import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Span } from '../../base/span';
import { TOKENS_A_NODE, type YamlDocument } from './parse';
import { readSimpleYaml } from './simple';
import type { Mapping, Pair } from './tree';

/** Which large mappings need no tree. */
export interface DeferralPolicy {
  /** The key that they stand below. */
  readonly key: string;
  appliesTo(documentText: string): boolean;
  /** Whether no rule has anything to say about this one. */
  mayDefer(mapping: Mapping, text: string): boolean;
}

/** What is kept of a block that may be deferred. Its offsets count from the start of the block. */
interface Examined extends Span {
  readonly nodeCount: number;
}

const SHORTEST_BLOCK = 2000;

/** Examines each such mapping once, however many documents hold it, and keeps none of its nodes. */
export class DeferringParser {
  private readonly examined = new LRUCache<string, Examined | false>({ max: 10_000 });
  private readonly keyLine: RegExp;

  constructor(private readonly policy: DeferralPolicy) {
    this.keyLine = new RegExp(`^( *)${policy.key}:\\n`, 'gm');
  }

  /** The same tree as `parseDocument` gives, or undefined where nothing is deferred. */
  parse(text: string): YamlDocument | undefined {
    if (text.length < SHORTEST_BLOCK || !this.policy.appliesTo(text)) return undefined;
    const known = new Map<number, Mapping>();
    let nodeCount = 0;
    for (const block of this.findBlocks(text)) {
      const examined = block.end - block.start >= SHORTEST_BLOCK && this.examine(text.slice(block.start, block.end));
      if (!examined) continue;
      known.set(block.start + examined.start, deferMapping(text, block, examined));
      nodeCount += examined.nodeCount;
    }
    const rest = known.size > 0 ? readSimpleYaml(text, { known }) : undefined;
    return rest && { text, root: rest.root, faults: [], tokenCount: (rest.nodeCount + nodeCount) * TOKENS_A_NODE };
  }

  /** The lines below each key that are further in than it. */
  private findBlocks(text: string): Span[] {
    const blocks: Span[] = [];
    for (let key; (key = this.keyLine.exec(text));) {
      const start = this.keyLine.lastIndex;
      const outerLine = new RegExp(`\\n {0,${key[1]!.length}}[^ \\n]`, 'g');
      outerLine.lastIndex = start - 1;
      const end = (this.keyLine.lastIndex = (outerLine.exec(text)?.index ?? text.length - 1) + 1);
      blocks.push({ start, end });
    }
    return blocks;
  }

  private examine(block: string): Examined | false {
    const digest = createHash('sha1').update(block).digest('base64');
    let examined = this.examined.get(digest);
    if (examined === undefined) {
      const { root, nodeCount = 0 } = readSimpleYaml(block) ?? {};
      const mayDefer = root?.kind === 'mapping' && !root.isFlow && this.policy.mayDefer(root, block);
      this.examined.set(digest, (examined = mayDefer && { start: root.start, end: root.end, nodeCount }));
    }
    return examined;
  }
}

function deferMapping(text: string, block: Span, { start, end }: Examined): Mapping {
  // Whoever asks takes what it needs, such as the keys of the lists.
  let parsed: WeakRef<Mapping> | undefined;
  const parse = (): Mapping => {
    const mapping =
      parsed?.deref() ?? (readSimpleYaml(text.slice(0, block.end), { from: block.start })!.root as Mapping);
    if (parsed?.deref() !== mapping) parsed = new WeakRef(mapping);
    return mapping;
  };
  return {
    kind: 'mapping',
    start: block.start + start,
    end: block.start + end,
    isFlow: false,
    isDeferred: true,
    get written(): readonly Pair[] {
      return parse().written;
    },
    get pairs(): readonly Pair[] {
      return parse().pairs;
    },
  };
}
