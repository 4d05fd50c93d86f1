// What a folder under core/ or features/ adds to the console. Its index.js exports a Section.

import type { Instance } from '../api/documents.js';
import type { Content, View } from '../ui/content.js';
import type { PageContext } from './page-context.js';

export interface Page {
  /** It may have variables, as in `/transactions/{xid}`. */
  path: string;
  /** A page with a title is in the menu. Any other is named by its `name` or its variables. */
  title?: string;
  name?: string;
  /** Starts the page's requests. The view that it returns is called at every redraw. */
  open(context: PageContext): View;
}

/** The members after `stylesheets` are the places where a feature can add to a core page. */
export interface Section {
  pages?: Page[];
  /** URLs. They are loaded before the first page is drawn. */
  stylesheets?: string[];
  /** Goes at the top of the overview. On the cluster page, `link` is that page's address. */
  banner?(context: PageContext, link?: string): View;
  /** Buttons for each instance on the participants page. */
  instanceActs?(context: PageContext, onActed: () => void): InstanceActs;
  /** Entries for the summary of a transaction. */
  transactionFacts?(xid: string): Record<string, Content>;
  /** A panel at the end of a transaction's page. */
  transactionPanel?(context: PageContext, xid: string): View;
  /** A link to another place to look, when no transaction has this xid. */
  xidSearchLink?(xid: string): Content;
}

export interface InstanceActs {
  on(instance: Instance): Content;
  /** Says what the last act did. */
  outcome: View;
}
