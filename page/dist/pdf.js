var VIEWER="chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai";var GREETING_INTERVAL_MS=100;function send(viewer,type){("contentWindow"in viewer?viewer.contentWindow:viewer)?.postMessage?.({type},"*")}
function next(type){return new Promise(resolve=>{addEventListener("message",function hear({origin,data}){if(origin!==VIEWER||data.type!==type)return;removeEventListener("message",hear);resolve(data)})})}
function greet(viewer){send(viewer,"initialize");const greeting=setInterval(send,GREETING_INTERVAL_MS,viewer,"initialize");return next("documentLoaded").finally(()=>clearInterval(greeting))}async function main(viewer,patience){
viewer.documentLoad??=greet(viewer);const loaded=await Promise.race([viewer.documentLoad,new Promise(resolve=>setTimeout(resolve,patience))]);if(loaded?.load_state!=="success")return null;send(viewer,
"selectAll");send(viewer,"getSelectedText");return(await next("getSelectedTextReply")).selectedText}exported=main;
