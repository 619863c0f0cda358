import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{h as n}from"./chunk-KEPS5M65.js";var m="+12025550100";function f(o,e={}){let{conversationId:r,now:s,variables:i,toolsUrl:c,mcpUrl:p}=o,a={conversation_id:r,now:s,...e,...i,tools_url:c,mcp_url:p};return Object.entries(a).flatMap(([g,t])=>t===void 0?[]:[[g,n(t)]])}export{m as a,f as b};
