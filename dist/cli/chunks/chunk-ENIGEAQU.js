import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function n(){let r=new Map;return e=>(r.set(e,(r.get(e)??0)+1),`${r.get(e)} ${e}`)}export{n as a};
