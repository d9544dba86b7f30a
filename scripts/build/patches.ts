// Small changes to libraries, made as they are bundled. The build fails if a new version no longer fits one.
import { join } from 'node:path'
import type { Plugin } from 'rolldown'
import { root } from '../tools.ts'

/** A piece of a library's code, and what replaces it. */
type Patch = [from: string, to: string]

function patched(file: RegExp, patches: Patch[], head = ''): Plugin {
  return {
    name: `patched ${file.source}`,
    transform: {
      filter: { id: file },
      handler(original, id) {
        let code = original
        for (const [from, to] of patches) {
          const around = code.split(from)
          if (around.length !== 2)
            throw new Error(`${id} has changed. Update this in scripts/build/patches.ts: ${from}`)
          code = around.join(to)
        }
        return head + code
      },
    },
  }
}

const RULE_TRACER = JSON.stringify(join(root, 'server/tools/documents/pdf-rules.ts'))

const PDFJS: Patch[] = [
  // It passes over a page's lines as it reads the text. Listing them apart would mean parsing the page twice.
  [
    'N=i.state,ee||=N.clone();let e=f.fn;',
    'N=i.state,ee||=N.clone();let e=f.fn;(N.tracer??=createRuleTracer(D))(e,f.args,N,y.items);',
  ],
  // Each copy of the text's state had a prototype of its own, which made every look at it slow.
  [
    'Object.assign(Object.create(this),this);return e.textMatrix=',
    'Object.assign(new TextState,this);return e.textMatrix=',
  ],
  ['TextState=class{', 'TextState=class{lineWidth=1;tracer=null;'],
  // This runs twice for each letter. One product in place of two gives the same numbers.
  [
    'return Util.transform(N.ctm,Util.transform(N.textMatrix,t))',
    `let c=N.ctm,m=N.textMatrix,x=m[2]*t[5]+m[4],y=m[3]*t[5]+m[5],p=m[0]*t[0],q=m[1]*t[0],u=m[2]*t[3],v=m[3]*t[3];
    return[c[0]*p+c[2]*q,c[1]*p+c[3]*q,c[0]*u+c[2]*v,c[1]*u+c[3]*v,c[0]*x+c[2]*y+c[4],c[1]*x+c[3]*y+c[5]]`,
  ],
  // Text with no letter from Hebrew onwards runs from left to right, and needs no look at each of its letters.
  ['if(i===0||n)return createBidiText(', 'if(i===0||n||!/[\\u0590-\\uffff]/.test(e))return createBidiText('],
  // It turns right-to-left text round letter by letter, but the letters of one ligature are in reading order already.
  ['let h=s.unicode;', "let h=s.unicode;if(h.length>1&&/^[\\u0590-\\u06ff]+$/.test(h))h=[...h].reverse().join('');"],
  // Both of its halves run on one thread here, and neither changes a piece of text that it has sent.
  ['{data:structuredClone(e,t?', '{data:e.chunk?.items?{...e,chunk:{...e.chunk}}:structuredClone(e,t?'],
]

/**
 * The Markdown parser replaces events in the middle of a paragraph's list, which moves all those after them. This hands
 * the list its events only as the loop that `comment` stands before comes to them.
 */
function fedAsNeeded(comment: string, test: string): Patch {
  const feed = 'for(index++;rest.length&&events.length<index+3;)events.push(rest.pop());'
  return [
    `${comment}while (++index ${test} events.length) {`,
    `\nconst rest=events.splice(0).reverse();for(;;){${feed}if(!(index${test}events.length))break;`,
  ]
}

export const patches: Plugin[] = [
  // Node's HTTP/2 and TLS take a tenth of the server's start to load, and are not needed until it calls a service.
  patched(/undici.lib.dispatcher.client\.js$/, [
    ["require('./client-h2.js')", "(...given) => require('./client-h2.js')(...given)"],
  ]),
  patched(/unpdf.dist.pdfjs\.mjs$/, PDFJS, `import { createRuleTracer } from ${RULE_TRACER};`),
  // At the end of each quote, list and footnote, it copied all that it had parsed. What lies before an edit can stay.
  patched(/micromark-util-edit-map.index\.js$/, [['vecs.push(events.slice());\n    events.length = 0;', '']]),
  patched(/micromark.lib.initialize.text\.js$/, [fedAsNeeded('by 29%.\n    ', '<=')]),
  patched(/micromark-core-commonmark.lib.attention\.js$/, [fedAsNeeded('malicious stuff.\n  ', '<')]),
  patched(/micromark-extension-gfm-strikethrough.lib.syntax\.js$/, [fedAsNeeded('through all events.\n    ', '<')]),
]
