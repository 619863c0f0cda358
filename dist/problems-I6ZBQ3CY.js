import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{c as a}from"./chunk-TGEAXWCR.js";import"./chunk-JGUJTGPF.js";import"./chunk-65AIOSL7.js";import"./chunk-22GW47P6.js";import"./chunk-DLANW7X2.js";import"./chunk-I66OIMTS.js";import"./chunk-UH5WGKSU.js";import"./chunk-4OTMHKU4.js";export{a as explain};
