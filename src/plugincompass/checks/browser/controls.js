// Finds the plugin's own fields and controls, in the order in which a person would use them.
( [ roots, notOwn ] ) => {
	const BUTTONS = 'button, [role=button], input:is([type=button], [type=submit], [type=image])';
	const CLICKABLE = `${ BUTTONS }, a, summary, select, [onclick], [role=tab], [role=switch], [data-wp-on--click], input[readonly], input[type=radio]`;
	const FIELDS = 'textarea, select, input:not([type=hidden], [type=button], [type=submit], [type=image], [type=reset])';
	const SUGGESTING = 'input:is(.ui-autocomplete-input, [aria-autocomplete=list], [role=combobox])';
	const CLOSES = /close|dismiss|cancel|back|prev|×/i;
	const MOST_TRIES = 5;
	const activity = window[ Symbol.for( 'plugincompass' ) ];
	// By element, the turn in which it appeared. By kind of control, when and how often it was used.
	const appeared = new WeakMap();
	const used = new Map();
	const filled = new WeakSet();
	let turn = 0;
	let lastEntry = 0;
	let last;
	let awaitsSuggestion = false;

	// A row's actions show on hovering. Nobody needs to wait for an animation.
	const sheet = new CSSStyleSheet();
	sheet.replaceSync( `.row-actions { position: static !important }
		* { transition-delay: 0s !important; animation-duration: 1ms !important; animation-delay: 0s !important; animation-iteration-count: 1 !important; scroll-behavior: auto !important }` );
	document.adoptedStyleSheets.push( sheet );
	Object.assign( window.jQuery?.fx ?? {}, { off: true } );

	function isShown( element ) {
		const box = element.getBoundingClientRect();
		const isOnPage = box.width > 1 && box.height > 1 && box.right + scrollX > 0 && box.bottom + scrollY > 0;
		return isOnPage && element.checkVisibility( { visibilityProperty: true, opacityProperty: true } );
	}
	const isEditor = document.body.matches( '.block-editor-page' );
	const all = () => [ ...document.body.querySelectorAll( '*' ) ];
	const others = new WeakSet( all().filter( ( e ) => ! e.closest( roots ) && isShown( e ) ) );
	// What a click on the plugin's own control brings up is its own too, wherever that stands.
	const own = ( test ) =>
		all().filter( ( e ) => ! others.has( e ) && ( ( turn && ! isEditor ) || e.closest( roots ) ) && test( e ) && ! e.closest( `${ notOwn }, [inert], :disabled, [aria-disabled=true]` ) && isShown( e ) );

	function selectorOf( element ) {
		const tag = element.localName;
		const names = [ ...element.classList ].map( ( name ) => `${ tag }.${ CSS.escape( name ) }` );
		const [ id, name ] = [ element.getAttribute( 'id' ), element.getAttribute( 'name' ) ];
		// An id with a long number in it is likely to be made anew for each page.
		const tries = [ id && ! /\d{3}|\d\w+\d|:/.test( id ) && `#${ CSS.escape( id ) }`, name && `${ tag }[name=${ JSON.stringify( name ) }]`, ...names, tag ];
		const unique = tries.find( ( selector ) => selector && ! /\d{3}/.test( selector ) && document.querySelectorAll( selector ).length === 1 );
		return unique ?? `${ selectorOf( element.parentElement ) } > :nth-child(${ [ ...element.parentElement.children ].indexOf( element ) + 1 })`;
	}
	const labelOf = ( e ) => ( e.getAttribute( 'aria-label' ) || e.labels?.[ 0 ]?.textContent || e.innerText || e.value || e.title || '' ).trim().replace( /\s+/g, ' ' ).slice( 0, 60 );
	const isButton = ( e ) => e.matches( `${ BUTTONS }, a, [role=tab], summary` );
	const hasWords = ( e ) => /\p{L}{2}/u.test( labelOf( e ) );
	const shownFields = () => own( ( e ) => e.matches( FIELDS ) );
	// No script can tell it from other links, so it only leads to another page.
	const isPlainLink = ( e ) =>
		e.matches( 'a[href]:not([href^="#"], [href=""], [href^="javascript:"])' ) &&
		( e.origin !== location.origin || ( e.getAttributeNames().every( ( name ) => ! /^(id|on|data-)/.test( name ) ) && [ ...e.classList ].every( ( name ) => /^(nav-tab|button|page-title|row-title|current|wp-)/.test( name ) ) && ! e.closest( '.row-actions, [class*=pagina]' ) ) );
	// One day of a calendar stands for all.
	const kindOf = ( e ) =>
		[ e.localName, e.classList[ 0 ], e.name, ...( isButton( e ) ? [ e.getAttribute( 'id' ), labelOf( e ) ] : [] ) ].join().replace( /\d+|zq\w{4}/g, '' );
	const looksClickable = ( e ) =>
		e.matches( 'label' )
			? e.control?.matches( '[type=radio], [type=checkbox]' ) && ! isShown( e.control )
			: ! e.matches( `${ FIELDS }, option` ) && getComputedStyle( e ).cursor === 'pointer' && getComputedStyle( e.parentElement ).cursor !== 'pointer';
	const freeOption = ( list ) => [ ...list.options ].find( ( one ) => ! one.selected && ! one.disabled && ! /^(-1)?$/.test( one.value ) );
	const changed = ( field ) => [ 'input', 'keyup', 'change' ].forEach( ( name ) => field.dispatchEvent( new Event( name, { bubbles: true } ) ) );

	// Gives nothing if something else would take the click.
	function pointOf( element ) {
		element.scrollIntoView( { block: 'center', inline: 'nearest' } );
		const box = element.getClientRects()[ 0 ] ?? element.getBoundingClientRect();
		const point = { x: box.left + box.width / 2, y: box.top + box.height / 2 };
		return element.contains( document.elementFromPoint( point.x, point.y ) ) ? point : undefined;
	}

	// Lower comes first. The words only choose the order.
	function rankOf( element ) {
		const words = `${ kindOf( element ) } ${ element.className }`;
		const ranks = [ /delete|remove|reset|clear|trash/i.test( words ), CLOSES.test( words ) ];
		const place = [ element.matches( 'a[href*="/"], a[href*="?"], select, input[type=radio]' ), element.matches( '[role=tab], [class*="tab"]:not([class*="table"])' ), isButton( element ), ! /primary|next|submit/i.test( words ) ];
		const earlier = isButton( element ) && used.get( kindOf( element ) );
		const since = earlier ? lastEntry - ( earlier.hasLedOn ? 0.5 : 1.5 ) : appeared.get( element );
		return [ ...ranks, -since, ...place, ! earlier ].map( Number );
	}

	// A button is worth another try after new entries, and a day if the last one led nowhere.
	function isDue( element ) {
		const earlier = used.get( kindOf( element ) );
		if ( ! earlier || earlier.count >= earlier.most ) {
			return ! earlier;
		}
		const isAnother = ! earlier.elements.has( element ) && ! earlier.hasLedOn && /^\d\d?$/.test( labelOf( element ) );
		return isAnother || ( element.matches( BUTTONS ) && hasWords( element ) && earlier.turn < lastEntry && ! rankOf( element ).slice( 0, 2 ).includes( 1 ) );
	}

	// One that adds a row of fields is used once, and one that sends twice. A Next button may take more.
	function noteOutcome( news, hasSent ) {
		const { kind, element, fields, controls } = last;
		kind.hasLedOn ||= news.some( ( e ) => ! used.has( kindOf( e ) ) );
		kind.most = element.matches( '[aria-expanded], summary' ) ? 1 : kind.most;
		const isStillThere = element.isConnected && isShown( element );
		if ( hasWords( element ) && isStillThere && [ ...fields, ...controls ].every( isShown ) ) {
			kind.most = fields.length < shownFields().length ? 1 : Math.min( kind.most, hasSent || ! kind.hasLedOn ? 2 : MOST_TRIES );
		}
	}

	// It is the one that sends its form, in which nothing is left to enter.
	function sendsWholeForm( element ) {
		const controls = [ ...( element.form?.elements ?? [] ) ];
		const buttons = controls.filter( ( e ) => e.matches( BUTTONS ) );
		const fields = controls.filter( ( e ) => e.matches( 'input, select, textarea' ) && ! buttons.includes( e ) );
		const isEntered = ( e ) => ( e.matches( '[type=radio], [type=checkbox]' ) ? fields.some( ( f ) => f.name === e.name && f.checked ) : e.value || ! ( e.type === 'hidden' || isShown( e ) ) );
		const isItsButton = element.type === 'submit' || ( buttons.length === 1 && buttons[ 0 ] === element );
		// In a dialog, Cancel sends the form too.
		const sending = buttons.filter( ( e ) => e.type === 'submit' && ! e.formNoValidate && ! CLOSES.test( `${ kindOf( e ) } ${ e.value }` ) );
		if ( element.closest( 'dialog' ) && ! ( sending.length === 1 && sending[ 0 ] === element ) ) {
			return false;
		}
		return isItsButton && fields.some( isShown ) && fields.every( isEntered ) && ! document.querySelector( 'canvas' );
	}

	// WordPress's dialog hides the page until an image is chosen, or it is closed.
	function inMediaDialog() {
		const steps = [ '#menu-item-browse:not(.active)', '.attachments:not(:has(.selected)) .attachment', '.media-toolbar-primary .button-primary:enabled', '.media-modal-close' ];
		const found = steps.flatMap( ( step ) => [ ...document.querySelectorAll( `.media-modal ${ step }` ) ] );
		return found.filter( ( e ) => isShown( e ) && ( used.get( kindOf( e ) )?.count ?? 0 ) < 2 * MOST_TRIES );
	}

	const suggestions = () => [ ...document.querySelectorAll( '.ui-autocomplete .ui-menu-item > *, [role=listbox] [role=option]' ) ].filter( ( e ) => awaitsSuggestion && isShown( e ) );

	function describe( element ) {
		const marks = [ element.getAttribute( 'onclick' ), element.getAttribute( 'id' ), element.getAttribute( 'class' ), labelOf( element ) ].filter( Boolean );
		return { label: labelOf( element ) || selectorOf( element ), marks, sendsWholeForm: sendsWholeForm( element ), shownBy: appeared.get( element ) ?? 0 };
	}

	return {
		// Those that have appeared since the last call.
		newFields() {
			const isWaiting = ( e ) => ( e.options ? /^(-1|0)?$/.test( e.value ) && freeOption( e ) : ! e.checked );
			if ( suggestions().length ) {
				return [];
			}
			const waiting = own( ( e ) => e.matches( FIELDS ) && ! filled.has( e ) && ! e.readOnly && e.tabIndex >= 0 && isWaiting( e ) );
			// Suggestions close when their field is left, so such a field is filled in alone, and last.
			awaitsSuggestion = waiting.length > 0 && waiting.every( ( e ) => e.matches( SUGGESTING ) );
			const fields = awaitsSuggestion ? waiting.slice( 0, 1 ) : waiting.filter( ( e ) => ! e.matches( SUGGESTING ) );
			// A drop zone or a button stands in for a file field that is hidden.
			const choosers = all().filter( ( e ) => e.matches( 'input[type=file]:enabled' ) && ! filled.has( e ) && ! isShown( e ) );
			fields.push( ...choosers.filter( ( e ) => e.closest( roots ) && ! e.closest( `${ notOwn }, .moxie-shim` ) && isShown( e.parentElement ) ) );
			fields.forEach( ( field ) => filled.add( field ) );
			const isFirstChoice = ( e ) => e === fields.find( ( f ) => f.name === e.name ) && ! document.querySelector( `[name=${ JSON.stringify( e.name ) }]:checked` );
			return fields
				.filter( ( e ) => ! e.matches( '[type=radio], [type=checkbox][name$="[]"]' ) || isFirstChoice( e ) )
				.filter( ( e ) => ! e.matches( '.check-column *, .tablenav *, [type=search]' ) )
				.map( ( e ) => ( {
					selector: selectorOf( e ),
					kind: e.options ? 'select' : e.matches( SUGGESTING ) ? 'suggesting' : e.type,
					value: e.options ? freeOption( e ).value : e.value,
					label: ( e.labels?.[ 0 ]?.textContent ?? '' ).trim().slice( 0, 60 ),
					attributes: Object.fromEntries( [ ...e.attributes ].map( ( one ) => [ one.name, one.value ] ) ),
				} ) );
		},
		// Gives those that were done: an earlier entry may have hidden a field.
		enter( actions ) {
			lastEntry = turn + 0.5;
			return actions.filter( ( { action, selector, value } ) => {
				const field = document.querySelector( selector );
				if ( ! field || ! isShown( field ) || field.disabled ) {
					return false;
				}
				if ( action === 'check' ) {
					field.checked || field.click();
				} else {
					Object.getOwnPropertyDescriptor( Object.getPrototypeOf( field ), 'value' ).set.call( field, value );
					changed( field );
				}
				return true;
			} );
		},
		// Gives nothing once all have been used.
		next( hasSent ) {
			const controls = own( ( e ) => e.matches( CLICKABLE ) || looksClickable( e ) ).filter( ( e ) => ( e.options ? freeOption( e ) : ! isPlainLink( e ) ) );
			const news = controls.filter( ( e ) => ! appeared.has( e ) );
			news.forEach( ( e ) => appeared.set( e, turn ) );
			last && noteOutcome( news, hasSent );
			const ranked = controls.filter( isDue ).map( ( element ) => [ rankOf( element ), element ] );
			ranked.sort( ( [ a ], [ b ] ) => a.map( ( one, at ) => one - b[ at ] ).find( Boolean ) ?? 0 );
			const urgent = [ ...suggestions(), ...inMediaDialog() ];
			awaitsSuggestion = false;
			for ( const element of [ ...urgent, ...ranked.map( ( [ , one ] ) => one ) ] ) {
				const point = pointOf( element );
				if ( point ) {
					const kind = used.get( kindOf( element ) ) ?? { count: 0, most: MOST_TRIES, elements: new WeakSet() };
					used.set( kindOf( element ), Object.assign( kind, { count: kind.count + 1, turn: ++turn } ) );
					kind.elements.add( element );
					last = { kind, element, controls, fields: shownFields() };
					// To pick a card, a day or a time is an entry too.
					const alike = [ ...element.parentElement.children ].filter( ( e ) => e.localName === element.localName && e.classList[ 0 ] === element.classList[ 0 ] );
					const isCommand = isButton( element ) && hasWords( element ) && ( alike.length < 3 || /button|btn|tab/.test( element.classList[ 0 ] ?? 'button' ) );
					lastEntry = element.options || isCommand ? lastEntry : turn + 0.5;
					const [ selector, row ] = [ selectorOf( element ), element.closest( '.row-actions' )?.parentElement ];
					const action = element.options ? { action: 'select', selector, value: freeOption( element ).value } : { action: 'click', selector };
					const actions = [ ...( row ? [ { action: 'hover', selector: selectorOf( row ) } ] : [] ), action ];
					return { ...describe( element ), ...point, actions };
				}
			}
		},
		// Gives nothing if a person could not use it just now.
		find( { action, selector } ) {
			const element = document.querySelector( selector );
			const isUsable = element && ( action === 'upload' || ( isShown( element ) && ! element.disabled ) );
			return isUsable && ( /fill|select|upload/.test( action ) || pointOf( element ) ) ? describe( element ) : undefined;
		},
		// What a use may change without a trace in the markup.
		state() {
			activity.forget();
			return document.cookie + location.href + JSON.stringify( [ ...document.querySelectorAll( 'input, select, textarea, output' ) ].map( ( e ) => [ e.value, e.checked ] ) );
		},
		hasMarker: () => all().some( ( e ) => [ e.localName, ...e.getAttributeNames() ].some( ( name ) => name.startsWith( 'zqa' ) ) ),
	};
}
