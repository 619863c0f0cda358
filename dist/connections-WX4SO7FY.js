import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-3DW2OL2Z.js";import"./chunk-ASMXA6BU.js";import"./chunk-QSZJIFTE.js";import"./chunk-BXPWVNTJ.js";import"./chunk-42QDOEGA.js";import"./chunk-CYHBBCYH.js";import"./chunk-XME2F4XH.js";import"./chunk-4OTMHKU4.js";export{a as Connections};
