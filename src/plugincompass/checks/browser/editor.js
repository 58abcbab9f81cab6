// What is done inside the block editor. editor.py calls these.
() => {
	const { blocks, data } = wp;
	const read = data.select( 'core/block-editor' );
	const write = data.dispatch( 'core/block-editor' );
	const INSPECTOR = '.block-editor-block-inspector';
	const CANVAS = 'iframe[name=editor-canvas]';
	const CONTROLS = ':is(input, select, textarea, button)';
	const WORDPRESS_OWN =
		'.block-editor-block-inspector__advanced, .block-editor-block-card, [class*=-block-support-panel], [role=tablist],' +
		'.components-panel__body-title, .components-tools-panel-header, .block-list-appender, .block-editor-inserter,' +
		'.block-editor-media-placeholder, .block-editor-list-view-tree';
	const WORDS = /(^|[a-z_-])(title|text|label|heading|caption|message|description|content|quote|author)$/i;
	const kept = [];
	const chosen = new WeakSet();
	let current, used;

	const canvas = () => document.querySelector( CANVAS )?.contentDocument ?? document;
	const element = () => canvas().getElementById( `block-${ current }` );
	const frame = () => new Promise( ( done ) => requestAnimationFrame( () => setTimeout( done, 10 ) ) );
	const drawn = () => frame().then( frame );
	const flat = ( list ) => list.flatMap( ( block ) => [ block, ...flat( block.innerBlocks ) ] );
	const plain = ( value ) => JSON.parse( JSON.stringify( value ?? {} ) );
	const showSidebar = ( name ) => data.dispatch( 'core/edit-post' ).openGeneralSidebar( name );

	async function expand( within ) {
		const closed = `${ within } .components-panel__body:not(.block-editor-block-inspector__advanced) > * > [aria-expanded=false]`;
		const toggles = document.querySelectorAll( closed );
		toggles.forEach( ( toggle ) => toggle.click() );
		toggles.length && ( await drawn() );
	}

	async function inspect() {
		write.selectBlock( current );
		showSidebar( 'edit-post/block' );
		await drawn();
		await expand( INSPECTOR );
		const tabs = [ ...document.querySelectorAll( `${ INSPECTOR }__tabs [role=tab]` ) ];
		const isSettings = ( tab ) => tab.id.endsWith( 'settings' );
		for ( const tab of tabs.sort( ( a, b ) => isSettings( a ) - isSettings( b ) ) ) {
			tab.click();
			await drawn();
			await expand( INSPECTOR );
		}
	}

	// Gives the block's id, or nothing where the editor does not offer it.
	async function place( name, attributes, depth = 0 ) {
		const type = blocks.getBlockType( name );
		if ( ! type || depth > 4 ) {
			return;
		}
		const put = async ( root ) => {
			if ( read.canInsertBlockType( name, root ) ) {
				const block = blocks.createBlock( name, attributes );
				write.insertBlock( block, undefined, root, false );
				await drawn();
				return block.clientId;
			}
		};
		const parents = [ ...( type.parent ?? [] ), ...( type.ancestor ?? [] ) ];
		if ( ! parents.length || parents.includes( 'core/post-content' ) ) {
			return put();
		}
		for ( const parent of parents ) {
			const root = await place( parent, {}, depth + 1 );
			const inside = root ? flat( [ read.getBlock( root ) ].filter( Boolean ) ) : [];
			// A locked parent makes its children itself.
			const made = inside.find( ( block ) => block.name === name )?.clientId;
			made && write.updateBlockAttributes( made, attributes );
			const id = made ?? ( root && ( await put( root ) ) );
			if ( id ) {
				return id;
			}
		}
	}

	function invalidity( parsed ) {
		const block = parsed.find( ( one ) => ! one.isValid );
		if ( block ) {
			const again = blocks.getSaveContent( block.name, block.attributes, block.innerBlocks );
			return `it was saved as ${ block.originalContent.slice( 0, 300 ) } and is read back as ${ again.slice( 0, 300 ) }`;
		}
	}

	function state() {
		const block = read.getBlock( current );
		const warnings = [ ...canvas().querySelectorAll( '.block-editor-block-list__block-crash-warning' ) ];
		const crashed = warnings.map( ( warning ) => warning.closest( '[data-type]' )?.dataset.type ?? block?.name );
		const isDown = Boolean( document.querySelector( '.editor-error-boundary' ) );
		const found = { is_there: Boolean( block ), attributes: plain( block?.attributes ), crashed, is_down: isDown };
		if ( block ) {
			try {
				// serialize() hides what save() throws.
				blocks.getSaveContent( block.name, block.attributes, block.innerBlocks );
				found.markup = blocks.serialize( [ block ] );
				found.invalid = invalidity( blocks.parse( found.markup ) );
			} catch ( error ) {
				found.thrown = `${ error }\n${ error?.stack ?? '' }`;
			}
		}
		return found;
	}

	// Only what any author could enter. Other attributes are left to the block's own controls.
	function sample( name, schema, value ) {
		if ( schema.enum ) {
			return schema.enum.find( ( choice ) => choice !== value );
		}
		const words = `Sample ${ name }`;
		const isText = [ 'string', 'rich-text', undefined ].includes( schema.type );
		if ( schema.source === 'children' ) {
			return [ words ];
		}
		if ( isText && [ 'html', 'text', 'rich-text' ].includes( schema.source ) && ! /^[[{<\d]/.test( value ?? '' ) ) {
			return schema.multiline ? `<${ schema.multiline }>${ words }</${ schema.multiline }>` : words;
		}
		if ( isText && schema.source === 'attribute' ) {
			const image = new URL( 'images/wordpress-logo.png', location ).pathname;
			return { href: 'https://example.com/', src: image, alt: words, title: words }[ schema.attribute ];
		}
		const isFree = schema.type === 'string' && ! schema.source && ! value;
		return isFree && WORDS.test( name ) && ! /align|colou?r|size|tag|style|font/i.test( name ) ? words : undefined;
	}

	function typed( field, label ) {
		if ( [ 'number', 'range' ].includes( field.type ) || /^\d+$/.test( field.value ) ) {
			const [ now, step ] = [ Number( field.value || field.min || 1 ), Number( field.step ) || 1 ];
			return String( field.max !== '' && now + step > Number( field.max ) ? now - step : now + step );
		}
		const byType = { email: 'ada@example.com', date: '2030-01-15', time: '10:30', 'datetime-local': '2030-01-15T10:30', color: '#1a7f5a' };
		const isAddress = field.type === 'url' || /\b(url|link)\b/i.test( label );
		const isNumber = /\b(ids?|number|count|width|height|size|limit)\b/i.test( label );
		return byType[ field.type ] ?? ( isAddress ? 'https://example.com/' : isNumber ? '3' : 'Sample words' );
	}

	function* controls() {
		const inCanvas = canvas() === document ? '' : `${ CANVAS } >> internal:control=enter-frame >> `;
		const areas = [
			[ document.querySelector( INSPECTOR ), INSPECTOR ],
			[ element(), `${ inCanvas }.wp-block.is-selected` ],
		];
		for ( const [ area, selector ] of areas ) {
			for ( const [ index, control ] of [ ...( area?.querySelectorAll( CONTROLS ) ?? [] ) ].entries() ) {
				const isOff = control.matches( ':disabled, [readonly], [aria-disabled=true], [type=file], [type=submit], [aria-haspopup]' );
				const isOthers = control.closest( `${ WORDPRESS_OWN }, [inert]` ) || ( area === element() && control.closest( '[data-block]' ) !== area );
				if ( ! isOff && ! isOthers && control.getClientRects().length ) {
					yield [ control, `${ selector } ${ CONTROLS } >> nth=${ index }` ];
				}
			}
		}
	}

	function operate( control, label ) {
		if ( control.matches( 'button, [type=checkbox], [type=radio], [type=button]' ) ) {
			control.click();
			return { action: 'click' };
		}
		const isList = control.matches( 'select' );
		const options = isList ? [ ...control.options ].filter( ( option ) => ! option.disabled ) : [];
		const value = isList ? ( options.findLast( ( option ) => ! chosen.has( option ) && ! option.selected ) ?? control ).value : typed( control, label );
		options.filter( ( option ) => option.selected || option.value === value ).forEach( ( option ) => chosen.add( option ) );
		// React ignores a value that is set through the element's own setter.
		Object.getOwnPropertyDescriptor( Object.getPrototypeOf( control ), 'value' ).set.call( control, value );
		control.dispatchEvent( new Event( isList ? 'change' : 'input', { bubbles: true } ) );
		return { action: isList ? 'select' : 'fill', value };
	}

	const saving = async ( edits ) => {
		data.dispatch( 'core/editor' ).editPost( edits );
		await data.dispatch( 'core/editor' ).savePost();
		const post = data.select( 'core/editor' ).getCurrentPost();
		return data.select( 'core/editor' ).didPostSaveRequestSucceed() && post.status === edits.status ? post : null;
	};

	return {
		async openPanels() {
			data.dispatch( 'core/preferences' ).set( 'core/edit-post', 'welcomeGuide', false );
			showSidebar( 'edit-post/document' );
			await drawn();
			await expand( '.interface-complementary-area' );
			for ( const button of document.querySelectorAll( '.interface-pinned-items button:not([aria-controls^="edit-post"])' ) ) {
				button.click();
				await drawn();
				await expand( '.interface-complementary-area' );
			}
			return {
				registered: blocks.getBlockTypes().map( ( type ) => type.name ),
				declared: [ ...document.scripts ].find( ( script ) => script.text.includes( 'bootstrapServerSideBlockDefinitions(' ) )?.text ?? '',
				calls: window.pluginCompassCalls,
				scripts: [ ...document.scripts ].map( ( script ) => script.src ).filter( Boolean ),
				notices: data.select( 'core/notices' ).getNotices().filter( ( n ) => n.status === 'error' ).map( ( n ) => n.content ),
			};
		},
		async insert( name, attributes ) {
			write.resetBlocks( [] );
			await drawn();
			used = new Map();
			current = await place( name, attributes );
			current && ( await inspect() );
			return state();
		},
		async fill() {
			const block = read.getBlock( current );
			const schemas = Object.entries( blocks.getBlockType( block.name ).attributes );
			const values = schemas.map( ( [ name, schema ] ) => [ name, sample( name, schema, block.attributes[ name ] ) ] );
			write.updateBlockAttributes( current, Object.fromEntries( values.filter( ( [ , value ] ) => value !== undefined ) ) );
			await inspect();
			return state();
		},
		// Gives nothing once each has been used. A list is used for three of its options.
		async useNextControl() {
			for ( const [ control, selector ] of controls() ) {
				const label = ( control.labels?.[ 0 ]?.textContent || control.getAttribute( 'aria-label' ) || control.placeholder || control.textContent ).trim();
				const key = `${ control.type } ${ label } ${ control.type === 'radio' ? control.value : '' }`;
				const times = used.get( key ) ?? 0;
				if ( times < ( control.options ? Math.min( 3, control.options.length - 1 ) : 1 ) ) {
					used.set( key, times + 1 );
					const action = { ...operate( control, label ), selector };
					await drawn();
					await expand( INSPECTOR );
					return { ...state(), action, label: label.slice( 0, 60 ) };
				}
			}
		},
		state,
		attributes: ( name ) => Object.keys( blocks.getBlockType( name ).attributes ),
		keep() {
			kept.push( ...read.getBlocks() );
		},
		// Gives the blocks that are invalid as WordPress stored them.
		async saveKept() {
			write.resetBlocks( kept );
			await drawn();
			const post = await saving( { title: 'Blocks', status: 'draft' } );
			// For other users WordPress strips markup, which is no fault of the block's.
			const parsed = post?._links?.[ 'wp:action-unfiltered-html' ] ? flat( blocks.parse( post.content ) ) : [];
			return post && parsed.filter( ( b ) => ! b.isValid ).map( ( b ) => [ b.name, invalidity( [ b ] ), plain( b.attributes ) ] );
		},
		async publish() {
			const post = await saving( { title: 'A block', status: 'publish' } );
			return post && { id: post.id, link: post.link };
		},
		async find( name ) {
			await drawn();
			const block = flat( read.getBlocks() ).find( ( one ) => one.name === name );
			current = block?.clientId;
			block && ( await inspect() );
			return block?.isValid === false ? { is_there: true, invalid: invalidity( [ block ] ) } : state();
		},
	};
}
