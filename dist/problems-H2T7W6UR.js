import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{c as a}from"./chunk-TF22FTJP.js";import"./chunk-GZ6S3YS4.js";import"./chunk-UHEY2NQT.js";import"./chunk-22GW47P6.js";import"./chunk-O5OZ4OEG.js";import"./chunk-IR5TGYJX.js";import"./chunk-BRGDAIDK.js";import"./chunk-UH5WGKSU.js";import"./chunk-4OTMHKU4.js";export{a as explain};
