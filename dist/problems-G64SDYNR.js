import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{c as a}from"./chunk-USHQ2VEG.js";import"./chunk-ETRZ6EIC.js";import"./chunk-UH5WGKSU.js";import"./chunk-XBR2BTSM.js";import"./chunk-22GW47P6.js";import"./chunk-OJ35KRMJ.js";import"./chunk-4ZHFBJEO.js";import"./chunk-Y7POISKF.js";import"./chunk-4OTMHKU4.js";export{a as explain};
