import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-GEARLVXD.js";import"./chunk-ASMXA6BU.js";import"./chunk-6AOASBGS.js";import"./chunk-UVG7IFUP.js";import"./chunk-BXPWVNTJ.js";import"./chunk-TIUKXMXW.js";import"./chunk-TNNFF7PW.js";import"./chunk-XME2F4XH.js";import"./chunk-4OTMHKU4.js";export{a as Connections};
