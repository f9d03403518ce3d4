var CLICKS=["click","mousedown","pointerdown","mouseup","dblclick"];var LONG_LIST=1e3;function tell(element,detail){return element.dispatchEvent(new CustomEvent(channel,{composed:true,cancelable:true,
detail}))}function probe(element){const tag=element.localName;if(tag==="button"||tag==="input"||tag==="a"&&element.hasAttribute("href"))return;const listeners=getEventListeners(element);if(listeners.paste&&
listeners.drop)return;if(CLICKS.some(type=>listeners[type]))tell(element,"click");if(listeners.wheel)tell(element,"wheel")}function main(){const parents=[document];for(const parent of parents){const isLong=parent instanceof
Element&&parent.childElementCount>LONG_LIST&&tell(parent,"list");for(let child=parent.firstElementChild;child;child=child.nextElementSibling){if(isLong&&!tell(child,"row"))continue;probe(child);if(child.
shadowRoot)parents.push(child.shadowRoot);if(child.firstElementChild)parents.push(child)}}}exported=main;
