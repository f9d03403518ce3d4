var CLICKS=["click","mousedown","pointerdown","mouseup","dblclick"];function main(){const roots=[document];for(const root of roots){for(const element of root.querySelectorAll("*")){if(element.shadowRoot)
roots.push(element.shadowRoot);const tag=element.localName;if(tag==="button"||tag==="input"||tag==="a"&&element.hasAttribute("href"))continue;const listeners=getEventListeners(element);if(listeners.paste&&
listeners.drop)continue;if(CLICKS.some(type=>listeners[type]))element.dispatchEvent(new CustomEvent(channel,{composed:true,detail:"click"}));if(listeners.wheel)element.dispatchEvent(new CustomEvent(channel,
{composed:true,detail:"wheel"}))}}}exported=main;
